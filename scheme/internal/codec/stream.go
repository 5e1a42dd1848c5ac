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

// packing and unpacking are pooled, so that a block costs no allocation.
type packing struct {
	Compressor
	packed bytes.Buffer
}

type unpacking struct {
	packed  bytes.Reader
	content io.LimitedReader
}

// Streamed makes a Codec of a library that works on streams.
func Streamed(newCompressor func() Compressor, open Opener) Codec {
	pool := sync.Pool{New: func() any { return &packing{Compressor: newCompressor()} }}
	pack := func(dst, src []byte) ([]byte, error) {
		p := pool.Get().(*packing)
		defer pool.Put(p)
		p.packed = *bytes.NewBuffer(dst)
		p.Reset(&p.packed)
		if _, err := p.Write(src); err != nil {
			return nil, err
		}
		err := p.Close()
		return p.packed.Bytes(), err
	}
	return Codec{Pack: pack, Unpack: unpacker(open)}
}

func unpacker(open Opener) func(dst, src []byte, limit int) ([]byte, error) {
	pool := sync.Pool{New: func() any { return new(unpacking) }}
	return func(dst, src []byte, limit int) ([]byte, error) {
		u := pool.Get().(*unpacking)
		u.packed.Reset(src)
		reader, err := open(u.content.R, &u.packed)
		if err != nil {
			return nil, err
		}
		defer pool.Put(u)
		u.content = io.LimitedReader{R: reader, N: int64(limit) + 1}
		content := bytes.NewBuffer(dst)
		if _, err = content.ReadFrom(&u.content); u.content.N == 0 {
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
