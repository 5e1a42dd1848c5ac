package wire

import (
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/internal/codec"
)

var codecs = map[format.CompressionCodec]codec.Codec{
	format.Uncompressed: codec.None,
	format.Snappy:       codec.Snappy,
	format.Gzip:         codec.Gzip,
	format.Zstd:         codec.Zstd,
	format.Lz4Raw:       codec.LZ4,
	format.Lz4:          {Unpack: unpackOldLZ4},
	format.Brotli: codec.Streamed(
		func() codec.Compressor { return brotli.NewWriterLevel(nil, 4) },
		func(_, src io.Reader) (io.Reader, error) { return brotli.NewReader(src), nil },
	),
}

// Codec returns the codec that a column's metadata names.
func Codec(name format.CompressionCodec) (codec.Codec, error) {
	c, found := codecs[name]
	if !found {
		return c, fmt.Errorf("the compression %s cannot be read: write the file with snappy, zstd, gzip, lz4 or brotli", name)
	}
	return c, nil
}

// unpackOldLZ4 reads the codec that some writers took to mean Hadoop's frames, and others a bare block.
func unpackOldLZ4(dst, src []byte, limit int) ([]byte, error) {
	if content, err := codec.HadoopFramed(codec.LZ4).Unpack(dst, src, limit); err == nil {
		return content, nil
	}
	return codec.LZ4.Unpack(dst, src, limit)
}
