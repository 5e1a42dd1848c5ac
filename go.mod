module github.com/weir/weir

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/expr-lang/expr v1.18.1 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)
