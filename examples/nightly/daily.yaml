# Visitors and errors of each day.
params: {out: out}

sources:
  requests: {path: "${out}/requests/"}

pipes:
  daily:
    - from: requests
    - group: {by: [day], aggregate: {requests: count(), visitors: countDistinct(ip), errors: countIf(status >= 400)}}
    - sort: [day]

sinks:
  daily: {path: "${out}/daily.csv"}
