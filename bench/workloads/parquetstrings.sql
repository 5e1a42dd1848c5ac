COPY (
	WITH stored AS (FROM read_parquet('$data/visits.parquet'))
	SELECT url, count(*) AS visits, count(visitor) AS signed, avg(ms) AS ms FROM stored WHERE country <> 'US' GROUP BY ALL
) TO '$out/result.csv';
