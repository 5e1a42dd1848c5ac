COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT id, visitor, url, ms, country, device FROM visits
) TO '$out/result.parquet' (FORMAT parquet, PARTITION_BY (country, device));
