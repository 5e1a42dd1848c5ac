COPY (
	WITH survey AS (FROM read_csv('$data/survey.csv', all_varchar = true, allow_quoted_nulls = false, sample_size = 1))
	SELECT id::BIGINT AS id, a_phrase1, a_phrase2, b_phrase1, b_phrase2, s3, s6 FROM survey WHERE score::BIGINT >= 5
) TO '$out/result.csv';
