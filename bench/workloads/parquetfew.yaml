# A filter and a few groups, on Parquet strings from small dictionaries.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.parquet"}
pipes:
  result:
    - from: visits
    - filter: device in ["phone", "tablet"]
    - group: {by: [country, device], aggregate: {visits: count(), ms: sum(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
