package memory

import "unsafe"

// Cached is about the size of an array that stays in a core's own cache beside the batches, and gains nothing from Prefetch.
const Cached = 96 << 10

const cacheLine = 64

// Prefetch starts to fetch, for each position, that many elements of an array from there on. A loop that does nothing
// else keeps several times as many cache misses under way as one that uses the values.
func Prefetch[T any, P uint32 | int](array []T, at []P, elements int) {
	size := unsafe.Sizeof(*new(T))
	if bytes := uintptr(len(array)) * size; bytes > Cached {
		data := unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), bytes)
		span := uintptr(elements-1) * size
		if unsafe.Sizeof(P(0)) == 4 {
			prefetch32(data, *(*[]uint32)(unsafe.Pointer(&at)), size, span)
		} else {
			prefetch64(data, *(*[]int)(unsafe.Pointer(&at)), size, span)
		}
	}
}

// touch is the portable twin of prefetch32 and prefetch64. It returns what it read, so that the reads are compiled.
//
//go:noinline
//go:norace
func touch[P uint32 | int](data []byte, at []P, size, span uintptr) (sum byte) {
	last := uintptr(len(data) - 1)
	for _, position := range at {
		start := uintptr(position) * size
		for line := start; line < start+span; line += cacheLine {
			sum += data[min(line, last)]
		}
		sum += data[min(start+span, last)]
	}
	return sum
}
