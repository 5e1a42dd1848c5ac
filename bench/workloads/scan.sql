COPY (
	WITH ledger AS (FROM read_csv('$data/ledger.csv', auto_detect = false, header = true, columns = {entry: 'BIGINT', account: 'BIGINT', currency: 'VARCHAR', booked: 'DATE', amount: 'DECIMAL(12,2)', tax: 'DECIMAL(6,4)'}))
	SELECT entry, sum(amount) OVER so_far AS balance, lag(booked) OVER so_far AS before FROM ledger
	WINDOW so_far AS (PARTITION BY account ORDER BY booked, entry ROWS UNBOUNDED PRECEDING)
) TO '$out/result.csv';
