# Pages that were asked for and not found.
params: {out: out}

sources:
  requests: {path: "${out}/requests/"}

pipes:
  missing:
    - from: requests
    - filter: status == 404
    - group: {by: [page], aggregate: {requests: count()}}
    - sort: [-requests, page]

sinks:
  missing: {path: "${out}/missing.csv"}
