//go:build !purego

package jsonscan

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func (m *marks) find(block string) {
	const leastPage = 4096
	if start := unsafe.StringData(block); cpu.X86.HasAVX2 && uintptr(unsafe.Pointer(start))%leastPage <= leastPage-blockSize {
		findAVX2(m, start)
	} else {
		m.findPortable(block)
	}
}

// findAVX2 reads a whole block, even past the end of its string.
//
//go:noescape
func findAVX2(m *marks, block *byte)
