-- Writes the workloads' input into the working directory. The variables scale and seed must be set.
-- Every value is a hash of its row, so the same seed gives the same data on any number of threads.
SET TimeZone = 'UTC';
CREATE MACRO size(n) AS greatest((n * getvariable('scale'))::BIGINT, 20);
CREATE MACRO pick(i, salt, n) AS (hash(hash(i) // 4 + hash(salt || getvariable('seed')) // 4) % n::UBIGINT)::BIGINT;
-- From 0 up to n, with k about 1/k times as likely as 0.
CREATE MACRO skewed(i, salt, n) AS floor(pow(n, pick(i, salt, 1000000000) / 1e9))::BIGINT - 1;
CREATE MACRO one_of(i, salt, choices) AS choices[1 + pick(i, salt, len(choices))];
CREATE MACRO unless(i, salt, percent, v) AS CASE WHEN pick(i, salt, 100) >= percent THEN v END;
CREATE MACRO spell(k, letters) AS
	translate(left(md5(k::VARCHAR), 2 + pick(k, 'length', 9)::INT), '0123456789abcdef', letters);
CREATE MACRO word(k) AS spell(k, 'etaoinshrdlucmwp');
CREATE MACRO person(k) AS md5('person' || k)::UUID::VARCHAR;
CREATE MACRO moment(i) AS TIMESTAMP '2026-01-01' + to_seconds(pick(i, 'moment', 365 * 86400));
CREATE MACRO country(i) AS one_of(i, 'country', ['BR', 'CA', 'DE', 'EG', 'FR', 'GB', 'IN', 'JP', 'KE', 'MX', 'NZ', 'US']);

CREATE TABLE pages AS
SELECT k, 'https://' || word(k % 300) || '.example.org/' || word(k // 7) || '/' || word(k) || '?id=' || k AS url
FROM range(size(200000)) t(k);

CREATE TABLE visits AS
SELECT id, person(pick(id, 'visitor', size(1200000))) AS visitor, url, country(id) AS country,
	one_of(id, 'device', ['phone', 'phone', 'desktop', 'tablet']) AS device,
	strftime(moment(id), '%Y-%m-%dT%H:%M:%SZ') AS seen, unless(id, 'timed', 5, skewed(id, 'ms', 60000)) AS ms
FROM range(size(2500000)) t(id) JOIN pages ON k = skewed(id, 'page', size(200000)) ORDER BY id;
COPY visits TO 'visits.csv';
COPY (FROM visits WHERE id % 2 = 0) TO 'visits.csv.gz';
COPY visits TO 'visits.csv.zst';
COPY (SELECT *, id // 100 AS batch FROM visits WHERE id < size(500000)) TO 'batches' (FORMAT csv, PARTITION_BY batch, OVERWRITE);

COPY (
	SELECT person(k) AS visitor, word(k) || ' ' || word(k + 1) AS name, one_of(k, 'plan', ['free', 'free', 'team', 'business']) AS plan,
		moment(k + 1)::DATE AS joined
	FROM range(size(200000), size(1500000) + 20) t(k)
) TO 'people.csv';

COPY (
	SELECT id AS entry, CASE WHEN id % 5 < 2 THEN 7 ELSE skewed(id, 'account', size(900000)) END AS account,
		one_of(id, 'currency', ['EUR', 'USD', 'GBP', 'CHF']) AS currency, moment(id)::DATE AS booked,
		((pick(id, 'amount', 2000000) - 400000) / 100)::DECIMAL(12, 2) AS amount, (pick(id, 'tax', 2500) / 10000)::DECIMAL(6, 4) AS tax
	FROM range(size(6000000)) t(id)
) TO 'ledger.csv';

COPY (SELECT 'band ' || k AS band, k * 2000 - 4000 AS low, k * 2000 - 2000 AS high FROM range(10) t(k)) TO 'bands.csv';

CREATE TABLE phrases AS
SELECT k, word(k) || ', "' || word(k + 9) || '"' || CASE WHEN k % 8 = 0 THEN chr(10) ELSE ' ' END || word(k + 5) || ' ' || word(k + 7) AS phrase
FROM range(50000) t(k);
COPY (
	SELECT id, country(id) AS country, pick(id, 'score', 11) AS score, COLUMNS('phrase') AS 'a_\0', COLUMNS('phrase') AS 'b_\0',
		unnest(struct_pack(n1 := n, n2 := n % 97, n3 := n * 3, n4 := n % 1000, n5 := n // 7, n6 := n % 2, n7 := -n, n8 := n % 13)),
		unnest(struct_pack(f1 := n / 8, f2 := n / 100, f3 := n / 1000, f4 := n / 4, f5 := n / 50, f6 := n / 2, f7 := n / 10, f8 := n / 5)),
		unnest(struct_pack(s1 := w, s2 := upper(w), s3 := w || '-' || n, s4 := left(w, 2), s5 := '', s6 := w || ', ' || w, s7 := NULL, s8 := w))
	FROM (
		SELECT id, pick(id, 'n', 100000) AS n, word(id % 5000) AS w, a.phrase AS phrase1, b.phrase AS phrase2
		FROM range(size(900000)) t(id) JOIN phrases a ON a.k = pick(id, 'a', 50000) JOIN phrases b ON b.k = pick(id, 'b', 50000)
	)
) TO 'survey.csv' (FORCE_QUOTE (country, s1, s2));

CREATE TABLE words AS
SELECT k, spell(k, one_of(k, 'script', ['оеаинтсрвлкмДПуя', 'αοιετσνηυρπκΜΛωδ', 'eéaèiçnöüsßtÉrlø', 'のにはをたがでてとしれさあ日本語'])) AS word
FROM range(80000) t(k);
COPY (
	SELECT string_agg(word || one_of(id, 'gap', ['', '', '', '', ' —', ';']), ' ')
	FROM range(size(12000000)) t(id) JOIN words ON k = skewed(id, 'word', 80000) GROUP BY id // 12
) TO 'prose.txt' (FORMAT csv, HEADER false, QUOTE '');

COPY (
	SELECT seen || ' ' || one_of(id, 'level', ['INFO', 'INFO', 'INFO', 'WARN', 'ERROR']) || ' [' || device || '] ' ||
		one_of(id, 'event', ['fetched ', 'timed out after retry on ', 'connection refused by ', 'cached ', 'slow reply from ']) || url ||
		' for ' || word(id % 999) || '@' || word(id % 50) || '.example.com in ' || coalesce(ms, 0) || one_of(id, 'unit', ['ms', ' ms', 'us'])
	FROM visits WHERE id < size(1500000)
) TO 'service.log' (FORMAT csv, HEADER false, QUOTE '');

COPY (
	SELECT id, {'id': pick(id, 'buyer', 300000), 'address': {'country': country(id), 'city': word(pick(id, 'city', 900))}} AS buyer,
		[{'sku': 'sku-' || skewed(id * 9 + n, 'sku', 40000), 'count': 1 + pick(id * 9 + n, 'count', 4), 'cents': pick(id * 9 + n, 'cents', 9000)}
			FOR n IN range(pick(id, 'items', 6))] AS items,
		unless(id, 'noted', 70, 'leave at "' || word(id) || '"') AS note
	FROM range(size(1200000)) t(id)
) TO 'carts.jsonl' (FORMAT json);

COPY (
	SELECT id, unless(id, 'known', 10, url) AS url, unless(id, 'signed', 30, visitor) AS visitor, unless(id, 'placed', 5, country) AS country,
		device, seen::TIMESTAMPTZ AS seen, ms
	FROM (FROM visits UNION ALL SELECT * REPLACE (id + size(2500000) AS id) FROM visits)
) TO 'visits.parquet';
