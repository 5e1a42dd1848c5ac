package parquet

import (
	"unicode/utf8"
	"unsafe"
)

// The strings from minShort to maxShort bytes long are those that shortWords can take.
const (
	minShort = 4
	maxShort = 16
)

func isShort(s string) bool { return uint(len(s)-minShort) <= maxShort-minShort }

// shortWords returns words that have every byte of a short string, some twice. With its length they identify it.
// All lengths take one path, since a branch on the length is often mispredicted.
func shortWords(s string) (a, b uint64) {
	first := unsafe.Pointer(unsafe.StringData(s))
	last, step := unsafe.Add(first, len(s)-4), len(s)>>3<<2
	return uint64(*(*uint32)(first))<<32 | uint64(*(*uint32)(unsafe.Add(first, step))),
		uint64(*(*uint32)(last))<<32 | uint64(*(*uint32)(unsafe.Add(last, -step)))
}

// firstInvalid returns the first row from that one on whose string is not UTF-8, or else the number of rows.
// Most values are short ASCII, which it passes several times as fast as utf8.ValidString does.
func firstInvalid(values []string, row int) int {
	for ; row < len(values); row++ {
		s := values[row]
		if isShort(s) {
			if a, b := shortWords(s); (a|b)&0x8080808080808080 == 0 {
				continue
			}
		}
		if s != "" && !utf8.ValidString(s) {
			break
		}
	}
	return row
}
