# The first flow of a cascade. It turns new log lines into Parquet, and the other two read that.
#
#   weir run examples/nightly
params: {log: examples/access.log, out: out}

sources:
  log: {path: "${log}", format: lines, incremental: true}

pipes:
  requests:
    - from: log
    - parse:
        field: line
        pattern: '^(?P<ip>\S+) \S+ \S+ \[(?P<at>[^\]]+)\] "\S+ (?P<page>\S+)[^"]*" (?P<status>\d{3}) '
        fields: {status: int, at: {type: time, format: "%d/%b/%Y:%H:%M:%S %z"}}
    - set: {day: date(at)}
    - drop: [line]

sinks:
  requests: {path: "${out}/requests/", format: parquet, partition: [day], mode: append}

traps:
  requests: {path: "${out}/rejects.jsonl", max: 100}
