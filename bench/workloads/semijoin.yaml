# The visits of those on one plan.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
  people: {path: "${data}/people.csv", fields: {joined: date}}
pipes:
  paying:
    - from: people
    - filter: plan == "team"
  result:
    - from: visits
    - join: {with: paying, by: [visitor], kind: semi}
    - keep: [id, seen]
sinks:
  result: {path: "${out}/result.csv"}
