package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Both calls are advice: if the system refuses, the memory still works.

func useHugePages(b []byte) { _ = unix.Madvise(wholePages(b), unix.MADV_HUGEPAGE) }
func discard(b []byte)      { _ = unix.Madvise(wholePages(b), unix.MADV_DONTNEED) }

// wholePages leaves out the pages that b shares with its neighbours.
func wholePages(b []byte) []byte {
	page := os.Getpagesize()
	b = b[-uintptr(unsafe.Pointer(&b[0]))%uintptr(page):]
	return b[:len(b)-len(b)%page]
}
