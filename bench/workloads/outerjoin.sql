COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'})),
		people AS (FROM read_csv('$data/people.csv', auto_detect = false, header = true, columns = {visitor: 'VARCHAR', name: 'VARCHAR', plan: 'VARCHAR', joined: 'DATE'}))
	SELECT plan, device, count(*) AS n FROM visits FULL JOIN people USING (visitor) GROUP BY ALL
) TO '$out/result.csv';
