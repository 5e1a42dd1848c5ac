# A join on ranges, with no key.
params: {data: data, out: out}
sources:
  ledger: {path: "${data}/ledger.csv", fields: {entry: int, account: int, booked: date, amount: "decimal(12,2)", tax: "decimal(6,4)"}}
  bands: {path: "${data}/bands.csv", fields: {low: int, high: int}}
pipes:
  result:
    - from: ledger
    - join: {with: bands, kind: cross, where: amount >= low && amount < high}
    - group: {by: [band], aggregate: {entries: count()}}
sinks:
  result: {path: "${out}/result.csv"}
