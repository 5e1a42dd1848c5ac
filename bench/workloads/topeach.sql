COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT country, device, id, url FROM visits QUALIFY row_number() OVER (PARTITION BY country, device ORDER BY ms DESC NULLS LAST, id) <= 10
) TO '$out/result.csv';
