# Loads a CSV file into a table, which it makes if that is absent. Running it again changes nothing.
params: {keyspace: null}
sources:
  orders: {path: orders.csv, fields: {customer: int, placed: time, total: "decimal(10,2)"}}
sinks:
  orders:
    path: ${keyspace}/orders
    mode: append
    create: {key: [customer], clustering: [-placed]}
