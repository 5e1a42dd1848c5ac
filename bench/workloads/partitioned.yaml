# Parquet in a folder for each country and device.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - keep: [id, visitor, url, ms, country, device]
sinks:
  result: {path: "${out}/result.parquet/", format: parquet, partition: [country, device]}
