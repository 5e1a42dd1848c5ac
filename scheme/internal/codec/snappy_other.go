//go:build !amd64 || purego

package codec

func decodeShort(out, src []byte, outStart, srcStart int) (written, at int) {
	return decodeShortPortable(out, src, outStart, srcStart)
}
