# Patterns with alternatives and ambiguous repeats, found anywhere in a line.
params: {data: data, out: out}
sources:
  log: {path: "${data}/service.log"}
pipes:
  result:
    - from: log
    - filter: 'line matches "(?i)(time[ds]? ?out|refused|slow\\s+reply).*example"'
    - parse: {field: line, pattern: '(?P<user>[\w.]+)@(?P<host>(?:\w+\.)+(?:com|org)).*?(?P<took>\d+) ?(?P<unit>ms|us)$', fields: {took: int}}
    - group: {by: [host, unit], aggregate: {lines: count(), took: sum(took)}}
sinks:
  result: {path: "${out}/result.csv"}
