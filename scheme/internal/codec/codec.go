// Package codec compresses the blocks inside binary files. Unpacking never trusts a size that a block claims.
package codec

import (
	"errors"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Codec packs and unpacks whole blocks. It is safe for concurrent use.
type Codec struct {
	// Pack appends the compressed src to dst. It is nil for a codec that is only read.
	Pack func(dst, src []byte) ([]byte, error)
	// Unpack appends the content of src to dst, or returns ErrTooLarge if that is over limit bytes.
	Unpack func(dst, src []byte, limit int) ([]byte, error)
}

// ErrTooLarge reports a block whose content is over the limit.
var ErrTooLarge = errors.New("a compressed block holds more than it should")

// The codecs whose libraries work on whole blocks.
var (
	None   = Codec{Pack: packNone, Unpack: unpackNone}
	Snappy = Codec{Pack: packSnappy, Unpack: unpackSnappy}
	LZ4    = Codec{Pack: packLZ4, Unpack: unpackLZ4}
	Zstd   = Codec{Pack: packZstd, Unpack: unpackZstd}
)

// These are the most bytes that one byte of each format can stand for.
const (
	snappyRatio = 22
	lz4Ratio    = 255
	zstdRatio   = 1 << 15
)

func packNone(dst, src []byte) ([]byte, error) { return append(dst, src...), nil }

func unpackNone(dst, src []byte, limit int) ([]byte, error) {
	if len(src) > limit {
		return nil, ErrTooLarge
	}
	return append(dst, src...), nil
}

func packSnappy(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(src)))
	return dst[:len(dst)+len(s2.EncodeSnappy(spare(dst), src))], nil
}

func unpackSnappy(dst, src []byte, limit int) ([]byte, error) {
	size, err := s2.DecodedLen(src)
	switch {
	case err != nil || size > snappyRatio*len(src):
		return nil, s2.ErrCorrupt
	case size > limit:
		return nil, ErrTooLarge
	}
	dst = slices.Grow(dst, size)
	_, err = s2.Decode(spare(dst), src)
	return dst[:len(dst)+size], err
}

func packLZ4(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	n, err := lz4.CompressBlock(src, spare(dst), nil)
	return dst[:len(dst)+n], err
}

func unpackLZ4(dst, src []byte, limit int) ([]byte, error) {
	return unpackByTrial(dst, len(src), lz4Ratio, limit, lz4.ErrInvalidSourceShortBuffer,
		func(room []byte) (int, error) { return lz4.UncompressBlock(src, room) })
}

// The options are constant and valid, so these constructors cannot fail.
var (
	zstdEncoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
		return encoder
	}}
	zstdDecoders = sync.Pool{New: func() any {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		return decoder
	}}
)

func packZstd(dst, src []byte) ([]byte, error) {
	encoder := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(encoder)
	return encoder.EncodeAll(src, dst), nil
}

func unpackZstd(dst, src []byte, limit int) ([]byte, error) {
	decoder := zstdDecoders.Get().(*zstd.Decoder)
	defer zstdDecoders.Put(decoder)
	return unpackByTrial(dst, len(src), zstdRatio, limit, zstd.ErrDecoderSizeExceeded, func(room []byte) (int, error) {
		content, err := decoder.DecodeAll(src, room[:0:len(room)])
		return copy(room, content), err
	})
}

// unpackByTrial offers unpack more and more room, for as long as it fails with short.
func unpackByTrial(dst []byte, packed, ratio, limit int, short error, unpack func(room []byte) (int, error)) ([]byte, error) {
	most := min(limit, ratio*packed)
	for size := max(4*packed, len(spare(dst))); ; size *= 4 {
		size = min(size, most)
		dst = slices.Grow(dst, size)
		n, err := unpack(spare(dst)[:size])
		switch {
		case !errors.Is(err, short):
			return dst[:len(dst)+max(n, 0)], err
		case size == limit:
			return nil, ErrTooLarge
		case size == most:
			return nil, err
		}
	}
}

// spare returns the room after the end of b.
func spare(b []byte) []byte { return b[len(b):cap(b)] }
