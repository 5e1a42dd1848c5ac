COPY (
	WITH batches AS (FROM read_csv('$data/batches/*/*.csv', auto_detect = false, header = true, hive_partitioning = false, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT country, device, count(*) AS visits, sum(ms) AS ms FROM batches GROUP BY ALL
) TO '$out/result.csv';
