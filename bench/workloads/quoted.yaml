# Text that needs its quotes, read and written.
params: {data: data, out: out}
sources:
  survey: {path: "${data}/survey.csv", fields: {id: int, score: int, n2: int, f3: float}}
pipes:
  result:
    - from: survey
    - filter: score >= 5
    - keep: [id, a_phrase1, a_phrase2, b_phrase1, b_phrase2, s3, s6]
sinks:
  result: {path: "${out}/result.csv"}
