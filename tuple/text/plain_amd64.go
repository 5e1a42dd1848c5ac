//go:build !purego

package text

import "golang.org/x/sys/cpu"

// plainNumbers is plainNumber for a column, except that it may give notPlain for a plain number.
func plainNumbers(in []string, digits []int64, places []uint8, point byte) {
	whole := 0
	if cpu.X86.HasAVX2 {
		whole = len(in) &^ 3
		vectorPlainNumbers(in[:whole], digits[:whole], places[:whole], point, &tables)
	}
	portablePlainNumbers(in[whole:], digits[whole:], places[whole:], point)
}

// vectorPlainNumbers takes four strings at a time, and no branch that depends on them. It loads the 16 bytes that end
// with a string, so it leaves out longer ones, and those that end too near the start of a page.
//
//go:noescape
func vectorPlainNumbers(in []string, digits []int64, places []uint8, point byte, tables *vectorTables)

// minusScore is what a minus adds to a string's score. A point adds its places, and anything wrong adds notPlain.
const minusScore = 16

type vectorTables struct {
	last [32]byte // the 16 bytes from n on mask the last n of a vector
	// These are for both halves of a vector.
	pointScores, minus, minusScores [32]byte
}

var tables = func() (t vectorTables) {
	for i := range 32 {
		t.last[i] = byte(-(i / 16))
		t.pointScores[i], t.minus[i], t.minusScores[i] = byte(15-i%16), '-'^'0', minusScore
	}
	t.pointScores[15], t.pointScores[31] = notPlain, notPlain
	return t
}()
