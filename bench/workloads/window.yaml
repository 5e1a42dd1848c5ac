# Each record beside its group's mean.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - group: {by: [url], window: {usual: avg(ms)}}
    - filter: ms > 3 * usual + 0.001
    - keep: [id, ms, usual]
sinks:
  result: {path: "${out}/result.csv"}
