# Calendar functions, and times as text.
params: {data: data, out: out}
sources:
  visits: {path: "${data}/visits.csv", fields: {id: int, seen: time, ms: int}}
pipes:
  result:
    - from: visits
    - set: {month: 'formatTime(seen, "%Y-%m")', weekday: weekday(seen), hour: hour(seen), week: 'date(truncTime(seen, "week"))'}
    - group: {by: [month, week, weekday, hour], aggregate: {visits: count()}}
sinks:
  result: {path: "${out}/result.csv"}
