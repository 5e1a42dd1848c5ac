# Thousands of files of a hundred records.
params: {data: data, out: out}
sources:
  batches: {path: "${data}/batches", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: batches
    - group: {by: [country, device], aggregate: {visits: count(), ms: sum(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
