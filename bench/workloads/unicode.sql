COPY (
	WITH prose AS (FROM read_csv('$data/prose.txt', auto_detect = false, header = false, delim = '\t', quote = '', escape = '', columns = {line: 'VARCHAR'}))
	SELECT word, count(*) AS n, length(word) AS letters FROM (SELECT lower(unnest(regexp_extract_all(line, '\pL+'))) AS word FROM prose) GROUP BY word
) TO '$out/result.csv';
