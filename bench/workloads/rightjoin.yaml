# The larger side is on the right.
params: {data: data, out: out}
sources:
  people: {path: "${data}/people.csv", fields: {joined: date}}
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: people
    - join: {with: visits, by: [visitor], kind: right}
    - group: {by: [plan, country], aggregate: {ms: sum(ms)}}
sinks:
  result: {path: "${out}/result.csv"}
