# One zstd file.
params: {data: data, out: out}
sources:
  packed: {path: "${data}/visits.csv.zst", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: packed
    - group: {by: [country, device], aggregate: {visits: count(), ms: sum(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
