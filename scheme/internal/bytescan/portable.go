//go:build !amd64 || purego

package bytescan

import "unicode/utf8"

func masks(dst []uint64, text string, b byte) { masksPortable(dst, text, b) }

func starts(dst []int32, masks []uint64, _ int) { startsPortable(dst, masks) }

func validUTF8(text string) bool { return utf8.ValidString(text) }
