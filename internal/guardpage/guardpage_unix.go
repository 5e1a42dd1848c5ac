//go:build unix

// Package guardpage helps to test code that loads more bytes than it needs.
package guardpage

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// New returns a page of memory whose neighbours cannot be read. It lasts until the test ends.
func New(t testing.TB) []byte {
	size := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	page := memory[size : 2*size : 2*size]
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return page
}
