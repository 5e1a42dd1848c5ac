//go:build !purego

package bytescan

import (
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

var (
	hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
	// Processors with VBMI2 do not slow their clock for 512-bit vectors, as older ones did.
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2
)

func masks(dst []uint64, text string, b byte) {
	switch {
	case hasAVX512:
		masksAVX512(dst, text, b)
	case hasAVX2:
		masksAVX2(dst, text, b)
	default:
		masksPortable(dst, text, b)
	}
}

func countBits(masks []uint64) int {
	if hasAVX2 {
		return countPOPCNT(masks)
	}
	return countPortable(masks)
}

// starts writes at least usual positions for every mask, so that its loop is predictable, and keeps the real ones.
func starts(dst []int32, masks []uint64, usual int) {
	switch {
	case hasAVX512:
		startsAVX512(dst, masks, usual)
	case hasAVX2:
		startsBMI(dst, masks, usual)
	default:
		startsPortable(dst, masks)
	}
}

func appendAndSearch(s *Set, dst []byte, text string) ([]byte, bool) {
	const vector = 32
	if !hasAVX2 || text == "" || cap(dst)-len(dst) < len(text)+vector {
		return append(dst, text...), s.In(text)
	}
	start := len(dst)
	dst = dst[:start+len(text)]
	return dst, copyAndSearchAVX2(&dst[start], text, &s.repeated)
}

func validUTF8(text string) bool {
	if !hasAVX2 {
		return utf8.ValidString(text)
	}
	// The vector form takes whole blocks, and does not see that the last character in them is cut short.
	whole := len(text) &^ (Block - 1)
	last := whole - 1
	for last > whole-utf8.UTFMax && !utf8.RuneStart(text[last]) {
		last--
	}
	return validUTF8AVX2(text[:whole], &utf8Tables) && utf8.ValidString(text[last:])
}

// utf8Tables serve the method of Keiser and Lemire. Each kind of error in a pair of bytes has a bit, and the tables
// give the errors that are possible by the first byte's high half, by its low half and by the second's high half.
var utf8Tables = func() (tables [3][16]byte) {
	const all, ascii, continuation, lead = 0xffff, 0x00ff, 0x0f00, 0xf000
	halves := [8][3]uint16{
		{lead, all, ascii | lead},         // a character is cut short
		{ascii, all, continuation},        // a continuation has no lead
		{1 << 0xc, 0b11, continuation},    // two bytes where one would do
		{1 << 0xe, 1, 0x0300},             // three where two would do
		{1 << 0xe, 1 << 0xd, 0x0c00},      // a surrogate
		{1 << 0xf, 0xffe1, 0x0100},        // four where three would do, or above U+10FFFF
		{1 << 0xf, 0xfff0, 0x0e00},        // above U+10FFFF
		{continuation, all, continuation}, // right only as a third or fourth byte
	}
	for bit, sets := range halves {
		for table, set := range sets {
			for half := range 16 {
				tables[table][half] |= byte(set>>half&1) << bit
			}
		}
	}
	return tables
}()

//go:noescape
func masksAVX2(dst []uint64, text string, b byte)

//go:noescape
func masksAVX512(dst []uint64, text string, b byte)

//go:noescape
func countPOPCNT(masks []uint64) int

//go:noescape
func startsBMI(dst []int32, masks []uint64, usual int)

//go:noescape
func startsAVX512(dst []int32, masks []uint64, usual int)

//go:noescape
func validUTF8AVX2(text string, tables *[3][16]byte) bool

//go:noescape
func copyAndSearchAVX2(dst *byte, text string, set *[4]uint32) bool
