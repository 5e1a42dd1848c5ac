COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'})),
		people AS (FROM read_csv('$data/people.csv', auto_detect = false, header = true, columns = {visitor: 'VARCHAR', name: 'VARCHAR', plan: 'VARCHAR', joined: 'DATE'}))
	SELECT id, seen FROM visits SEMI JOIN (FROM people WHERE plan = 'team') USING (visitor)
) TO '$out/result.csv';
