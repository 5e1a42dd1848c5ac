COPY (
	WITH ledger AS (FROM read_csv('$data/ledger.csv', auto_detect = false, header = true, columns = {entry: 'BIGINT', account: 'BIGINT', currency: 'VARCHAR', booked: 'DATE', amount: 'DECIMAL(12,2)', tax: 'DECIMAL(6,4)'})),
		bands AS (FROM read_csv('$data/bands.csv'))
	SELECT band, count(*) AS entries FROM ledger JOIN bands ON amount >= low AND amount < high GROUP BY ALL
) TO '$out/result.csv';
