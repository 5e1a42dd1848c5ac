COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT country, count(DISTINCT visitor) AS visitors, count(DISTINCT url) AS pages FROM visits GROUP BY ALL
) TO '$out/result.csv';
