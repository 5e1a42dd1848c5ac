# A million groups of two or three records, with a string for a key and one for a result.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - group: {by: [visitor], aggregate: {visits: count(), first_seen: min(seen), home: min(country)}}
sinks:
  result: {path: "${out}/result.csv"}
