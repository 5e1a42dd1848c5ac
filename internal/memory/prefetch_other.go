//go:build !amd64 || purego

package memory

func prefetch32(data []byte, at []uint32, size, span uintptr) { touch(data, at, size, span) }
func prefetch64(data []byte, at []int, size, span uintptr)    { touch(data, at, size, span) }
