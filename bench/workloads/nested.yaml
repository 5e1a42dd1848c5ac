# Arrays of objects in JSON Lines.
params: {data: data, out: out}
sources:
  carts: {path: "${data}/carts.jsonl", fields: {items: json, country: {type: string, path: buyer.address.country}}}
pipes:
  result:
    - from: carts
    - explode: {field: items, as: item}
    - set: {sku: string(item.sku), cents: int(item.count) * int(item.cents)}
    - group: {by: [sku, country], aggregate: {cents: sum(cents)}}
sinks:
  result: {path: "${out}/result.csv"}
