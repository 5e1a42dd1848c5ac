package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/bitpack"
)

// padding is how far past the end of its input bitpack may read, when the last group of eight is cut short.
const padding = 32 + bitpack.PaddingInt64

// Runs reads levels and dictionary indices, which are runs of either one repeated or many bit-packed numbers.
// Unlike parquet-go's decoder it works a batch at a time, so its output stays in the cache whatever a run claims.
type Runs struct {
	src   []byte
	width uint

	repeats int // what is left of a repeated run
	value   int32

	packedCount int // what is left of a bit-packed run
	packed      []byte

	group [8]int32
	held  []int32 // the part of group that was unpacked but not yet asked for
}

// Reset starts on numbers of that many bits, at most 32.
func (r *Runs) Reset(src []byte, width int) {
	*r = Runs{src: slices.Grow(src, padding), width: uint(width)}
}

// ResetIndices starts on the values of a page that refers to a dictionary.
func (r *Runs) ResetIndices(src []byte) error {
	switch {
	case len(src) == 0: // A page of only nulls may leave out the width.
		r.Reset(nil, 0)
	case src[0] > 32:
		return Damaged("dictionary indices claim to have %d bits", src[0])
	default:
		r.Reset(src[1:], int(src[0]))
	}
	return nil
}

// Skip passes over the next n numbers if it is plain to see that they all equal value.
func (r *Runs) Skip(n int, value int32) bool {
	if r.repeats == 0 && r.packedCount == 0 && len(r.held) == 0 && r.nextRun() != nil {
		return false
	}
	if r.repeats < n || r.value != value {
		return false
	}
	r.repeats -= n
	return true
}

// Read fills dst.
func (r *Runs) Read(dst []int32) error {
	for len(dst) > 0 {
		var n int
		switch {
		case len(r.held) > 0:
			n = copy(dst, r.held)
			r.held = r.held[n:]
		case r.repeats > 0:
			n = min(len(dst), r.repeats)
			for i := range dst[:n] {
				dst[i] = r.value
			}
			r.repeats -= n
		case min(len(dst), r.packedCount) >= 8:
			n = min(len(dst), r.packedCount) &^ 7
			bitpack.Unpack(dst[:n], r.packed, r.width)
			r.packed, r.packedCount = r.packed[n/8*int(r.width):], r.packedCount-n
		case r.packedCount > 0:
			bitpack.Unpack(r.group[:], r.packed, r.width)
			r.held = r.group[:min(8, r.packedCount)]
			r.packed, r.packedCount = r.packed[min(int(r.width), len(r.packed)):], r.packedCount-len(r.held)
		default:
			if err := r.nextRun(); err != nil {
				return err
			}
		}
		dst = dst[n:]
	}
	return nil
}

func (r *Runs) nextRun() error {
	header, n := binary.Uvarint(r.src)
	if n <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	src, count, width := r.src[n:], int(header>>1), int(r.width)
	size := (width + 7) / 8
	switch {
	case header&1 == 0:
		if size > len(src) {
			return errShortPage
		}
		r.repeats, r.value = count, int32(binary.LittleEndian.Uint32(src[:4])&uint32(uint64(1)<<(8*size)-1))
	case width == 0:
		r.repeats, r.value = 8*count, 0
	default: // Some writers leave out the filling of the last group.
		size = min(count*width, len(src))
		r.packed, r.packedCount = src[:size], 8*size/width
	}
	r.src = src[size:]
	return nil
}
