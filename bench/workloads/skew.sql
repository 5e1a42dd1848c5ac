COPY (
	WITH ledger AS (FROM read_csv('$data/ledger.csv', auto_detect = false, header = true, columns = {entry: 'BIGINT', account: 'BIGINT', currency: 'VARCHAR', booked: 'DATE', amount: 'DECIMAL(12,2)', tax: 'DECIMAL(6,4)'}))
	SELECT account, count(*) AS entries, sum(amount) AS balance, stddev(amount) AS spread, max(booked) AS latest FROM ledger GROUP BY ALL
) TO '$out/result.csv';
