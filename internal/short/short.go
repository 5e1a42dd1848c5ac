// Package short reads short strings with one load, and no branch on their length.
package short

import (
	"encoding/binary"
	"unsafe"
)

// Most is the longest string that Load takes.
const Most = 16

// masks keep the first n of 16 bytes.
var masks = func() (masks [Most + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// CanLoad reports whether s has from 1 to Most bytes, and starts far enough from the end of its page.
func CanLoad(s string) bool {
	const leastPage = 4096
	return uint(len(s)-1) < Most && uintptr(unsafe.Pointer(unsafe.StringData(s)))%leastPage <= leastPage-Most
}

// Load returns the bytes of a string that CanLoad, followed by zeros, as little-endian words. It reads past the string's end.
//
//go:nocheckptr
//go:norace
func Load(s string) (first, second uint64) {
	loaded, mask := (*[Most]byte)(unsafe.Pointer(unsafe.StringData(s))), &masks[len(s)]
	return binary.LittleEndian.Uint64(loaded[:]) & mask[0], binary.LittleEndian.Uint64(loaded[8:]) & mask[1]
}
