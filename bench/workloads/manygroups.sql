COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT visitor, count(*) AS visits, min(seen) AS first_seen, min(country) AS home FROM visits GROUP BY ALL
) TO '$out/result.csv';
