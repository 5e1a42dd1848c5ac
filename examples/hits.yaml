# Counts the requests of each address in a web server's log, most first.
#
#   weir run examples/hits.yaml
#   weir run examples/hits.yaml -p log='/var/log/nginx/access.log*' -p out=hits.csv
params:
  log: examples/access.log
  out: "-" # standard output

sources:
  log: {path: "${log}", format: lines}

pipes:
  hits:
    - from: log
    - parse: {field: line, pattern: '^(?P<ip>\S+) '}
    - group: {by: [ip], aggregate: {hits: count()}}
    - sort: [-hits, ip]

sinks:
  hits: {path: "${out}"}
