# Each visitor's sessions: runs of requests with no long pause between them.
#
#   weir run examples/sessions.yaml -p pause=900
params:
  log: examples/access.log
  out: "-"
  pause: {type: int, default: 1500} # seconds

sources:
  log: {path: "${log}", format: lines}

pipes:
  sessions:
    - from: log
    - parse:
        field: line
        pattern: '^(?P<ip>\S+) \S+ \S+ \[(?P<at>[^\]]+)\] "\S+ (?P<page>\S+)[^"]*" (?P<status>\d{3}) '
        fields: {status: int, at: {type: time, format: "%d/%b/%Y:%H:%M:%S %z"}}
    - group: {by: [ip], sort: [at], scan: {before: lag(at), request: rowNumber()}}
    - set: {starts: before == nil || unix(at) - unix(before) > params.pause}
    - group: {by: [ip], sort: [request], scan: {session: countIf(starts)}}
    - group: {by: [ip, session], sort: [request], aggregate: {start: min(at), requests: count(), entry: first(page)}}
    - sort: [start]

sinks:
  sessions: {path: "${out}"}
