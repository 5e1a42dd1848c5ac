# One key has two fifths of the records, and the rest have a long tail.
params: {data: data, out: out}
sources:
  ledger: {path: "${data}/ledger.csv", fields: {entry: int, account: int, booked: date, amount: "decimal(12,2)", tax: "decimal(6,4)"}}
pipes:
  result:
    - from: ledger
    - group: {by: [account], aggregate: {entries: count(), balance: sum(amount), spread: stddev(amount), latest: max(booked)}}
sinks:
  result: {path: "${out}/result.csv"}
