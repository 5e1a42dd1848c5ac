# Four of 31 columns, among quoted text with commas, quotes and line breaks.
params: {data: data, out: out}
sources:
  survey: {path: "${data}/survey.csv", fields: {id: int, score: int, n2: int, f3: float}}
pipes:
  result:
    - from: survey
    - group: {by: [country, score], aggregate: {answers: count(), n: sum(n2), f: avg(f3)}}
sinks:
  result: {path: "${out}/result.csv"}
