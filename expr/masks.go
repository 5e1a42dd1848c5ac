package expr

import (
	"encoding/binary"
	"unsafe"

	"github.com/weir/weir/tuple"
)

// bit compiles to no branch, unlike && and ||, whose branches the processor cannot predict for real data.
func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// eachByte is 1 in each of a word's bytes.
const eachByte = 0x0101010101010101

func bytesOf(mask []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(mask))), len(mask))
}

// setWhere sets out to result where a is wantA and b is wantB, and to its opposite elsewhere. It does eight
// rows at a time. out may be a or b.
func setWhere(out []bool, result bool, a []bool, wantA bool, b []bool, wantB bool) {
	flipA, flipB, flipOut := uint64(bit(!wantA))*eachByte, uint64(bit(!wantB))*eachByte, uint64(bit(!result))*eachByte
	dst, x, y := bytesOf(out), bytesOf(a[:len(out)]), bytesOf(b[:len(out)])
	for ; len(dst) >= 8 && len(x) >= 8 && len(y) >= 8; dst, x, y = dst[8:], x[8:], y[8:] {
		binary.LittleEndian.PutUint64(dst, (binary.LittleEndian.Uint64(x)^flipA)&(binary.LittleEndian.Uint64(y)^flipB)^flipOut)
	}
	for i := range dst {
		dst[i] = (x[i]^byte(flipA))&(y[i]^byte(flipB)) ^ byte(flipOut)
	}
}

// include marks in mask the rows that are marked in more, which may be empty.
func include(mask, more []bool) { setWhere(mask[:len(more)], false, mask, false, more, false) }

// addNulls makes c null also in the marked rows. An empty mask marks none.
func addNulls(c *tuple.Column, mask []bool) {
	if c.HasNulls() {
		include(c.Nulls, mask)
	} else {
		c.Nulls = append(c.Nulls, mask...)
	}
}

// markWhere returns, in marks' memory, which rows of c are that value and not null.
func markWhere(marks []bool, c *tuple.Column, value bool) []bool {
	marks = tuple.Resize(marks, len(c.Bools))
	if c.HasNulls() {
		setWhere(marks, true, c.Bools, value, c.Nulls, false)
	} else {
		setWhere(marks, true, c.Bools, value, c.Bools, value)
	}
	return marks
}

func word64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

func word32(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s[:4]))) }
