# Joins a table with a CSV file. From this folder, with load.yaml, which the cascade runs first:
#   weir run . -p keyspace=cassandra://127.0.0.1/shop
params: {keyspace: null, out: out}
sources:
  orders: {path: "${keyspace}/orders"}
  customers: {path: customers.csv, fields: {customer: int}}
pipes:
  revenue:
    - from: orders
    - cast: {total: "decimal(10,2)"}  # Cassandra's decimals have no fixed scale, so they come as strings.
    - join: {with: customers, by: [customer]}
    - group: {by: [country], aggregate: {orders: count(), revenue: sum(total)}}
    - sort: [-revenue]
sinks:
  revenue: {path: "${out}/revenue.csv"}
