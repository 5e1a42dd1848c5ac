COPY (
	SELECT country, device, count(*) AS visits, sum(ms)::BIGINT AS ms FROM '$data/visits.parquet' WHERE device IN ('phone', 'tablet') GROUP BY ALL
) TO '$out/result.csv';
