# A running balance, with one giant group among many.
params: {data: data, out: out}
sources:
  ledger: {path: "${data}/ledger.csv", fields: {entry: int, account: int, booked: date, amount: "decimal(12,2)", tax: "decimal(6,4)"}}
pipes:
  result:
    - from: ledger
    - group: {by: [account], sort: [booked, entry], scan: {balance: sum(amount), before: lag(booked)}}
    - keep: [entry, balance, before]
sinks:
  result: {path: "${out}/result.csv"}
