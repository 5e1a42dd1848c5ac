package codec

import (
	"encoding/binary"
	"errors"
	"slices"
)

// hadoopFrame keeps a frame, packed or not, within the 256 KB buffer that Hadoop reads it into.
const hadoopFrame = 128 << 10

var errFrame = errors.New("a compressed frame has the wrong length")

// HadoopFramed wraps a codec in the frames of Hadoop's BlockCompressorStream: the length of the content,
// then one or more pieces, each with its own packed length.
func HadoopFramed(inner Codec) Codec {
	return Codec{Pack: inner.packFrames, Unpack: inner.unpackFrames}
}

func (c Codec) packFrames(dst, src []byte) (_ []byte, err error) {
	if len(src) == 0 {
		return binary.BigEndian.AppendUint32(dst, 0), nil
	}
	for content := range slices.Chunk(src, hadoopFrame) {
		dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(content))), 0, 0, 0, 0)
		start := len(dst)
		if dst, err = c.Pack(dst, content); err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst, nil
}

func (c Codec) unpackFrames(dst, src []byte, limit int) (_ []byte, err error) {
	for len(src) > 0 {
		var size, packed int
		switch size, src = cutLength(src); {
		case size < 0:
			return nil, errFrame
		case size == 0: // Hadoop reads no further either.
			return dst, nil
		case size > limit:
			return nil, ErrTooLarge
		}
		limit -= size
		for end := len(dst) + size; len(dst) < end; src = src[packed:] {
			if packed, src = cutLength(src); packed < 0 || packed > len(src) {
				return nil, errFrame
			}
			if dst, err = c.Unpack(dst, src[:packed], end-len(dst)); err != nil {
				return nil, errFrame
			}
		}
	}
	return dst, nil
}

// cutLength takes a length off the front of src. It is negative if there is none.
func cutLength(src []byte) (int, []byte) {
	if len(src) < 4 {
		return -1, nil
	}
	return int(int32(binary.BigEndian.Uint32(src))), src[4:]
}
