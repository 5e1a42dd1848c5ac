# The five commonest words of some text files.
#
#   weir run examples/wordcount.yaml
params: {text: examples/notes, out: "-"}

sources:
  text: {path: "${text}", format: lines}

pipes:
  words:
    - from: text
    - tokenize: {field: line, pattern: '\pL+', as: word}
    - set: {word: lower(word)}
    - group: {by: [word], aggregate: {times: count()}}
    - sort: [-times, word]
    - limit: 5

sinks:
  words: {path: "${out}"}
