# Exact quantiles of a few large groups.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - group: {by: [country, device], aggregate: {visits: count(), median: median(ms), p99: 'quantile(ms, 0.99)'}}
sinks:
  result: {path: "${out}/result.csv"}
