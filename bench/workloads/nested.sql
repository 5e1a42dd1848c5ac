COPY (
	WITH carts AS (FROM read_ndjson('$data/carts.jsonl', columns = {buyer: 'STRUCT(address STRUCT(country VARCHAR))', items: 'STRUCT(sku VARCHAR, count BIGINT, cents BIGINT)[]'}))
	SELECT item.sku, country, sum(item.count * item.cents) AS cents FROM (SELECT unnest(items) AS item, buyer.address.country FROM carts) GROUP BY ALL
) TO '$out/result.csv';
