# Those who never visited.
params: {data: data, out: out}
sources:
  people: {path: "${data}/people.csv", fields: {joined: date}}
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: people
    - join: {with: visits, by: [visitor], kind: anti}
sinks:
  result: {path: "${out}/result.csv"}
