# A composite key with a long string.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - group: {by: [url, country, device], aggregate: {visits: count(), slowest: max(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
