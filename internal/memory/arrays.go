package memory

import (
	"sync/atomic"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// leastFreed is the smallest array that is worth a system call.
	leastFreed = 128 << 10
)

// beforeLarge, if set, is called before each large array is made. Such an array is either in use or has been freed,
// so collecting it gains nothing, and a program that owns its collector can tell it so.
var beforeLarge atomic.Pointer[func(bytes int)]

// Make returns n zeros of a type that holds no pointers. A large array lies in huge pages where the system has them,
// which saves most of the time that goes to page faults and to translating addresses.
func Make[T any](n int) []T {
	size := n * int(unsafe.Sizeof(*new(T)))
	if size < hugePage {
		return make([]T, n)
	}
	if do := beforeLarge.Load(); do != nil {
		(*do)(size + hugePage)
	}
	room := make([]byte, size+hugePage)
	aligned := room[-uintptr(unsafe.Pointer(&room[0]))%hugePage:][:size]
	useHugePages(aligned)
	return unsafe.Slice((*T)(unsafe.Pointer(&aligned[0])), n)
}

// Free gives an array from Make back to the system now, rather than after the next collection.
// Whatever still points into it reads zeros.
func Free[T any](s []T) {
	if size := cap(s) * int(unsafe.Sizeof(*new(T))); size >= leastFreed {
		discard(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
}

// Grow returns s, which is nil or from Make, with room for n elements in all. The room that it gains is zeros.
func Grow[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s
	}
	grown := Make[T](Grown(cap(s), n))[:len(s)]
	copy(grown, s)
	Free(s)
	return grown
}

// Grown returns the capacity that Grow would give an array.
func Grown(capacity, n int) int {
	if n <= capacity {
		return capacity
	}
	return max(n, 2*capacity)
}
