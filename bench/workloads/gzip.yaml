# One gzip file.
params: {data: data, out: out}
sources:
  gzipped: {path: "${data}/visits.csv.gz", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: gzipped
    - group: {by: [country, device], aggregate: {visits: count(), ms: sum(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
