# A total order by strings with long common starts.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - sort: [url, id]
    - keep: [url, id, country]
sinks:
  result: {path: "${out}/result.csv"}
