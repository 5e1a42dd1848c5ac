//go:build !amd64 || purego

package bytescan

func inEachForm(test func(form string)) { test("portable") }
