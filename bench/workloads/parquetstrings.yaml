# Parquet with long strings and nulls.
params: {data: data, out: out}
sources:
  stored: {path: "${data}/visits.parquet"}
pipes:
  result:
    - from: stored
    - filter: country != "US"
    - group: {by: [url], aggregate: {visits: count(), signed: count(visitor), ms: avg(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
