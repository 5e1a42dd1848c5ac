package tuple

import "unsafe"

// Arena holds the bytes of strings made for one batch, so that they cost no allocation each.
// The zero value is ready to use.
type Arena struct {
	free []byte // the current block: its length is what has been handed out
}

// Reset reuses the arena's memory. Strings from before it change their contents.
func (a *Arena) Reset() { a.free = a.free[:0] }

// Reserve returns an empty slice with room for at least n bytes. Append to it, and pass the result to Keep.
func (a *Arena) Reserve(n int) []byte {
	if cap(a.free)-len(a.free) < n {
		a.free = make([]byte, 0, max(n, 2*cap(a.free), 4096))
	}
	return a.free[len(a.free):]
}

// Keep turns what was appended to the latest Reserve into a string, also if it outgrew its room.
func (a *Arena) Keep(built []byte) string {
	if room := a.free[len(a.free):]; len(built) <= cap(room) && unsafe.SliceData(built) == unsafe.SliceData(room) {
		a.free = a.free[:len(a.free)+len(built)]
		return View(built)
	}
	return a.Copy(View(built))
}

// Copy returns a copy of s in the arena.
func (a *Arena) Copy(s string) string {
	built := append(a.Reserve(len(s)), s...)
	a.free = a.free[:len(a.free)+len(s)]
	return View(built)
}

// View returns b as a string without copying. The string changes if b does.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// ViewBytes returns the bytes of s without copying. They must not be changed.
func ViewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
