COPY (
	WITH people AS (FROM read_csv('$data/people.csv', auto_detect = false, header = true, columns = {visitor: 'VARCHAR', name: 'VARCHAR', plan: 'VARCHAR', joined: 'DATE'})),
		visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	FROM people ANTI JOIN visits USING (visitor)
) TO '$out/result.csv';
