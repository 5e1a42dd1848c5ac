//go:build !unix

package guardpage

import "testing"

// New skips the test: it needs mmap.
func New(t testing.TB) []byte {
	t.Skip("guard pages need mmap")
	return nil
}
