COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT country, device, count(*) AS visits, median(ms) AS median, quantile_cont(ms, 0.99) AS p99 FROM visits GROUP BY ALL
) TO '$out/result.csv';
