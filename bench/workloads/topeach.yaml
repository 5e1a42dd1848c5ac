# The ten greatest of each of a few groups.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - group: {by: [country, device], sort: [-ms, id], take: 10}
    - keep: [country, device, id, url]
sinks:
  result: {path: "${out}/result.csv"}
