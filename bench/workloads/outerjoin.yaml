# Two large sides that each have records without a partner.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
  people: {path: "${data}/people.csv", fields: {joined: date}}
pipes:
  result:
    - from: visits
    - join: {with: people, by: [visitor], kind: outer}
    - group: {by: [plan, device], aggregate: {n: count()}}
sinks:
  result: {path: "${out}/result.csv"}
