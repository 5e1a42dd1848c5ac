-- ordered
COPY (
	WITH ledger AS (FROM read_csv('$data/ledger.csv', auto_detect = false, header = true, columns = {entry: 'BIGINT', account: 'BIGINT', currency: 'VARCHAR', booked: 'DATE', amount: 'DECIMAL(12,2)', tax: 'DECIMAL(6,4)'}))
	FROM ledger ORDER BY amount DESC, entry LIMIT 100
) TO '$out/result.csv';
