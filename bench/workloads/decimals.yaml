# Exact arithmetic, in four groups.
params: {data: data, out: out}
sources:
  ledger: {path: "${data}/ledger.csv", fields: {entry: int, account: int, booked: date, amount: "decimal(12,2)", tax: "decimal(6,4)"}}
pipes:
  result:
    - from: ledger
    - group: {by: [currency], aggregate: {net: sum(amount), gross: sum(amount * (1 + tax)), least: min(amount), debits: countIf(amount < 0)}}
sinks:
  result: {path: "${out}/result.csv"}
