//go:build !purego

package text

import "golang.org/x/sys/cpu"

// plainNumbers is plainNumber for a column, except that it may give notPlain for a plain number.
func plainNumbers(in []string, digits []int64, places []uint8, point byte) {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		vectorPlainNumbers(in, digits[:len(in)], places[:len(in)], point, &tables)
	} else {
		portablePlainNumbers(in, digits, places, point)
	}
}

// vectorPlainNumbers takes no branch that depends on the text. It loads the 16 bytes that end with a string, so it
// leaves out longer ones, and those that end too near the start of a page.
//
//go:noescape
func vectorPlainNumbers(in []string, digits []int64, places []uint8, point byte, tables *vectorTables)

type vectorTables struct {
	last [32]byte // the 16 bytes from n on mask the last n of a vector
	// These two are indexed by the position of the point, which is 16 if there is none.
	closeUp [17][16]byte // a shuffle that moves the digits before the point over it
	places  [17]uint8
}

var tables = func() (t vectorTables) {
	for i := range 16 {
		t.last[16+i] = 0xff
		t.places[i] = uint8(15 - i)
		for point := range t.closeUp {
			t.closeUp[point][i] = byte(i)
			if point < 16 && i <= point {
				t.closeUp[point][i]-- // For the first byte this wraps round, which selects a zero.
			}
		}
	}
	t.places[15] = notPlain
	return t
}()
