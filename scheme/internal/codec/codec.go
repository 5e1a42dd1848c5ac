// Package codec compresses the blocks inside binary files. Unpacking never trusts a size that a block claims.
package codec

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Codec packs and unpacks whole blocks. It is safe for concurrent use.
type Codec struct {
	// Pack appends the compressed src to dst. It is nil for a codec that is only read.
	Pack func(dst, src []byte) ([]byte, error)
	// Unpack appends the content of src to dst, or fails if that is over limit bytes, with ErrTooLarge if it can tell.
	Unpack func(dst, src []byte, limit int) ([]byte, error)
}

// ErrTooLarge reports a block whose content is over the limit.
var ErrTooLarge = errors.New("a compressed block holds more than it should")

// The codecs whose libraries work on whole blocks.
var (
	None   = Codec{Pack: packNone, Unpack: unpackNone}
	Snappy = Codec{Pack: packSnappy, Unpack: unpackSnappy}
	LZ4    = Codec{Pack: packLZ4, Unpack: unpackLZ4}
	Zstd   = Codec{Pack: packZstd, Unpack: unpacker(openZstd)}
)

// These are the most bytes that one byte of each format can stand for.
const (
	snappyRatio = 22
	lz4Ratio    = 255
)

func packNone(dst, src []byte) ([]byte, error) { return append(dst, src...), nil }

func unpackNone(dst, src []byte, limit int) ([]byte, error) {
	if len(src) > limit {
		return nil, ErrTooLarge
	}
	return append(dst, src...), nil
}

func packLZ4(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	n, err := lz4.CompressBlock(src, spare(dst), nil)
	return dst[:len(dst)+n], err
}

// unpackLZ4 offers more and more room, since a block does not say how much it holds.
func unpackLZ4(dst, src []byte, limit int) ([]byte, error) {
	most := min(limit, lz4Ratio*len(src))
	for size := max(4*len(src), len(spare(dst))); ; size *= 4 {
		size = min(size, most)
		dst = slices.Grow(dst, size)
		n, err := lz4.UncompressBlock(src, spare(dst)[:size:size])
		if err == nil || size == most {
			return dst[:len(dst)+max(n, 0)], err
		}
	}
}

// The options are constant and valid, so the constructor cannot fail.
var zstdEncoders = sync.Pool{New: func() any {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
	return encoder
}}

func packZstd(dst, src []byte) ([]byte, error) {
	encoder := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(encoder)
	return encoder.EncodeAll(src, dst), nil
}

func openZstd(old, src io.Reader) (io.Reader, error) {
	if decoder, ok := old.(*zstd.Decoder); ok {
		return decoder, decoder.Reset(src)
	}
	const largestWindow = 128 << 20 // that of zstd's highest level
	return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
}

// spare returns the room after the end of b.
func spare(b []byte) []byte { return b[len(b):cap(b)] }
