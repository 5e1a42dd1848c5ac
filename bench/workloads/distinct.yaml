# Two distinct counts of long strings.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - group: {by: [country], aggregate: {visitors: countDistinct(visitor), pages: countDistinct(url)}}
sinks:
  result: {path: "${out}/result.csv"}
