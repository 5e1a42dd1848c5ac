# String functions on every record.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - filter: url contains "/e" || url endsWith "7"
    - set:
        site: 'upper(substring(replace(url, "https://", ""), 0, 12))'
        tag: 'lower(country) + "/" + device + "/" + string(len(url))'
    - keep: [id, site, tag]
sinks:
  result: {path: "${out}/result.csv"}
