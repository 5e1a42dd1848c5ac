# Words in Cyrillic, Greek, accented Latin and Japanese.
params: {data: data, out: out}
sources:
  prose: {path: "${data}/prose.txt"}
pipes:
  result:
    - from: prose
    - tokenize: {field: line, pattern: '\pL+', as: word}
    - set: {word: lower(word)}
    - group: {by: [word], aggregate: {n: count()}}
    - set: {letters: len(word)}
sinks:
  result: {path: "${out}/result.csv"}
