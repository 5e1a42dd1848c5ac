//go:build !purego

package memory

//go:noescape
func prefetch32(data []byte, at []uint32, size, span uintptr)

//go:noescape
func prefetch64(data []byte, at []int, size, span uintptr)
