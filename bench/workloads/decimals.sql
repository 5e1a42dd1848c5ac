COPY (
	WITH ledger AS (FROM read_csv('$data/ledger.csv', auto_detect = false, header = true, columns = {entry: 'BIGINT', account: 'BIGINT', currency: 'VARCHAR', booked: 'DATE', amount: 'DECIMAL(12,2)', tax: 'DECIMAL(6,4)'}))
	SELECT currency, sum(amount) AS net, sum(amount * (1 + tax)) AS gross, min(amount) AS least, count_if(amount < 0) AS debits FROM ledger GROUP BY ALL
) TO '$out/result.csv';
