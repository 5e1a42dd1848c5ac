COPY (
	WITH log AS (FROM read_csv('$data/service.log', auto_detect = false, header = false, delim = '\t', quote = '', escape = '', columns = {line: 'VARCHAR'}))
	SELECT found.host, found.unit, count(*) AS lines, sum(found.took::BIGINT) AS took FROM (
		SELECT regexp_extract(line, '([\w.]+)@((?:\w+\.)+(?:com|org)).*?(\d+) ?(ms|us)$', ['user', 'host', 'took', 'unit']) AS found
		FROM log WHERE regexp_matches(line, '(?i)(time[ds]? ?out|refused|slow\s+reply).*example')
	) GROUP BY ALL
) TO '$out/result.csv';
