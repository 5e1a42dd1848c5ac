COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT strftime(seen, '%Y-%m') AS month, date_trunc('week', seen)::DATE AS week, isodow(seen) AS weekday, hour(seen) AS hour, count(*) AS visits
	FROM visits GROUP BY ALL
) TO '$out/result.csv';
