COPY (
	WITH gzipped AS (FROM read_csv('$data/visits.csv.gz', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT country, device, count(*) AS visits, sum(ms) AS ms FROM gzipped GROUP BY ALL
) TO '$out/result.csv';
