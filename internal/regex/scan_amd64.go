//go:build !purego

package regex

import "golang.org/x/sys/cpu"

// hasVectors is read by the assembly, which jumps to its portable twin without it.
var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 //nolint:unused // The linter does not read assembly.

//go:noescape
func span(sc *scanner, s string) int

//go:noescape
func masks(sc *scanner, s string) (members, high uint64)
