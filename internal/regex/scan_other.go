//go:build !amd64 || purego

package regex

func span(sc *scanner, s string) int { return portableSpan(sc, s) }

func masks(sc *scanner, s string) (members, high uint64) { return portableMasks(sc, s) }
