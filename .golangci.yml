version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, wastedassign]
  settings:
    errorlint:
      comparison: false # io.EOF is compared directly, as its documentation asks.
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
