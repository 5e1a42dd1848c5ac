# Two large sides, with long keys.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
  people: {path: "${data}/people.csv", fields: {joined: date}}
pipes:
  result:
    - from: visits
    - join: {with: people, by: [visitor]}
    - keep: [id, name, joined, country]
sinks:
  result: {path: "${out}/result.csv"}
