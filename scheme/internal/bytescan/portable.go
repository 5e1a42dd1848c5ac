//go:build !amd64 || purego

package bytescan

import "unicode/utf8"

func masks(dst []uint64, text string, b byte) { masksPortable(dst, text, b) }

func starts(dst []int32, masks []uint64, _ int) { startsPortable(dst, masks) }

func validUTF8(text string) bool { return utf8.ValidString(text) }

func appendAndSearch(s *Set, dst []byte, text string) ([]byte, bool) {
	return append(dst, text...), s.In(text)
}

func countBits(masks []uint64) int { return countPortable(masks) }
