//go:build !purego

package codec

// decodeShort is decodeShortPortable in half of the instructions.
//
//go:noescape
func decodeShort(out, src []byte, outStart, srcStart int) (written, at int)
