# The two words that say most about each file: those that are common in it and rare in the others.
#
#   weir run examples/tfidf.yaml
params: {text: examples/notes, out: "-"}

sources:
  text: {path: "${text}", format: lines, fileField: file}

pipes:
  files:
    - from: text
    - group: {aggregate: {files: countDistinct(file)}}
  keywords:
    - from: text
    - tokenize: {field: line, pattern: '\pL+', as: word}
    - set: {word: lower(word)}
    - group: {by: [file, word], aggregate: {times: count()}}
    - group: {by: [file], window: {words: sum(times)}}
    - group: {by: [word], window: {files_with_it: count()}}
    - join: {with: files, kind: cross}
    - set: {score: "round(times / words * log(files / files_with_it), 3)"}
    - group: {by: [file], sort: [-score, word], take: 2}
    - keep: [file, word, score]
    - sort: [file, -score, word]

sinks:
  keywords: {path: "${out}"}
