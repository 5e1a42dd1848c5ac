COPY (
	WITH visits AS (FROM read_csv('$data/visits.csv', auto_detect = false, header = true, columns = {id: 'BIGINT', visitor: 'VARCHAR', url: 'VARCHAR', country: 'VARCHAR', device: 'VARCHAR', seen: 'TIMESTAMP', ms: 'BIGINT'}))
	SELECT id, upper(substring(replace(url, 'https://', ''), 1, 12)) AS site, lower(country) || '/' || device || '/' || length(url) AS tag
	FROM visits WHERE contains(url, '/e') OR ends_with(url, '7')
) TO '$out/result.csv';
