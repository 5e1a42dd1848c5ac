COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT id, ms, avg(ms) OVER (PARTITION BY url) AS usual FROM visits QUALIFY ms > 3 * usual + 0.001
) TO '$out/result.csv';
