# The hundred greatest of all.
params: {data: data, out: out}
sources:
  ledger: {path: "${data}/ledger.csv", fields: {entry: int, account: int, booked: date, amount: "decimal(12,2)", tax: "decimal(6,4)"}}
pipes:
  result:
    - from: ledger
    - sort: [-amount, entry]
    - limit: 100
sinks:
  result: {path: "${out}/result.csv"}
