COPY (
	WITH survey AS (FROM read_csv('$data/survey.csv', all_varchar = true, allow_quoted_nulls = false, sample_size = 1))
	SELECT country, score::BIGINT AS score, count(*) AS answers, sum(n2::BIGINT) AS n, avg(f3::DOUBLE) AS f FROM survey GROUP BY ALL
) TO '$out/result.csv';
