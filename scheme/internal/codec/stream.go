package codec

import (
	"bytes"
	"compress/bzip2"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// The codecs whose libraries work on streams.
var (
	Gzip  = Streamed(func() Compressor { return gzip.NewWriter(nil) }, openGzip)
	Zlib  = Streamed(func() Compressor { return zlib.NewWriter(nil) }, openZlib)
	Bzip2 = Codec{Unpack: unpacker(func(_, src io.Reader) (io.Reader, error) { return bzip2.NewReader(src), nil })}
)

// Compressor is a compressing writer that can be used again.
type Compressor interface {
	io.WriteCloser
	Reset(w io.Writer)
}

// Opener returns a reader of src's content. It may reuse old, which is nil or one of its earlier results.
type Opener func(old, src io.Reader) (io.Reader, error)

// Streamed makes a Codec of a library that works on streams.
func Streamed(newCompressor func() Compressor, open Opener) Codec {
	compressors := sync.Pool{New: func() any { return newCompressor() }}
	pack := func(dst, src []byte) ([]byte, error) {
		compressor, packed := compressors.Get().(Compressor), bytes.NewBuffer(dst)
		defer compressors.Put(compressor)
		compressor.Reset(packed)
		if _, err := compressor.Write(src); err != nil {
			return nil, err
		}
		err := compressor.Close()
		return packed.Bytes(), err
	}
	return Codec{Pack: pack, Unpack: unpacker(open)}
}

func unpacker(open Opener) func(dst, src []byte, limit int) ([]byte, error) {
	var readers sync.Pool
	return func(dst, src []byte, limit int) ([]byte, error) {
		old, _ := readers.Get().(io.Reader)
		reader, err := open(old, bytes.NewReader(src))
		if err != nil {
			return nil, err
		}
		defer readers.Put(reader)
		content := bytes.NewBuffer(dst)
		n, err := content.ReadFrom(io.LimitReader(reader, int64(limit)+1))
		if n > int64(limit) {
			return nil, ErrTooLarge
		}
		return content.Bytes(), err
	}
}

func openGzip(old, src io.Reader) (io.Reader, error) {
	if reader, ok := old.(*gzip.Reader); ok {
		return reader, reader.Reset(src)
	}
	return gzip.NewReader(src)
}

func openZlib(old, src io.Reader) (io.Reader, error) {
	if reader, ok := old.(zlib.Resetter); ok {
		return old, reader.Reset(src, nil)
	}
	return zlib.NewReader(src)
}
