// Package sequencefile reads and writes Hadoop's SequenceFiles, whose records are a key and a value.
//
// Files may be uncompressed, or compressed by record or by block, and are split at their sync marks.
package sequencefile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/codec"
	"github.com/weir/weir/scheme/internal/typed"
	"github.com/weir/weir/tuple"
)

// Options are a SequenceFile scheme's settings. The zero value is the default.
type Options struct {
	// Fields declares the type of key or value, which is converted as it is read.
	Fields []tuple.Declaration
	// MaxRecord is the most bytes that a record may take when read; each part of a block may take four times that.
	// The default is 64 MB.
	MaxRecord int64
	// Compression is what files are written with: none (the default), zlib, gzip, snappy, lz4 or zstd.
	Compression string
	// CompressionType is what is compressed at a time: a block of records (the default), or one record's value.
	CompressionType string
	// KeyClass and ValueClass name the Writables to write, such as IntWritable. The default follows the field's type.
	KeyClass, ValueClass string
}

const (
	defaultMaxRecord = 64 << 20
	// recordsInBlock is how many records of the largest size a block may hold.
	recordsInBlock = 4
	// largestValue is what the format's 32-bit sizes leave room for.
	largestValue = 1<<30 - 1<<20
)

// fieldNames are the parts of a record, in order.
var fieldNames = [2]string{"key", "value"}

type hadoopCodec struct {
	class string
	codec.Codec
}

const codecPackage = "org.apache.hadoop.io.compress."

var codecs = map[string]hadoopCodec{
	"none":    {},
	"zlib":    {codecPackage + "DefaultCodec", codec.Zlib},
	"deflate": {codecPackage + "DeflateCodec", codec.Zlib},
	"gzip":    {codecPackage + "GzipCodec", codec.Gzip},
	"snappy":  {codecPackage + "SnappyCodec", codec.HadoopFramed(codec.Snappy)},
	"lz4":     {codecPackage + "Lz4Codec", codec.HadoopFramed(codec.LZ4)},
	"zstd":    {codecPackage + "ZStandardCodec", codec.Zstd},
	"bzip2":   {codecPackage + "BZip2Codec", codec.Bzip2},
}

type sequenceScheme struct{ Options }

// Scheme returns the SequenceFile scheme. Of several Options, the last counts.
func Scheme(options ...Options) scheme.Scheme {
	var s sequenceScheme
	if len(options) > 0 {
		s.Options = options[len(options)-1]
		s.Fields = slices.Clone(s.Fields)
	}
	return s
}

func (s sequenceScheme) Extension() string { return ".seq" }

func (s sequenceScheme) Declared() []tuple.Declaration { return s.Fields }

func (s sequenceScheme) String() string {
	words := []string{"sequencefile"}
	if len(s.Fields) > 0 {
		words = append(words, fmt.Sprintf("fields=%v", s.Fields))
	}
	if s.MaxRecord != 0 {
		words = append(words, fmt.Sprintf("maxRecord=%d", s.MaxRecord))
	}
	for _, option := range [][2]string{
		{"compression", s.Compression}, {"compressionType", s.CompressionType}, {"keyClass", s.KeyClass}, {"valueClass", s.ValueClass},
	} {
		if option[1] != "" {
			words = append(words, option[0]+"="+option[1])
		}
	}
	return strings.Join(words, " ")
}

func (s sequenceScheme) Validate() error {
	types := []string{"block", "record"}
	switch c, known := codecs[s.compression()]; {
	case !known:
		return suggest.Unknown("compression", s.Compression, slices.Sorted(maps.Keys(codecs)))
	case c.class != "" && c.Pack == nil:
		return fmt.Errorf("%s can be read but not written: set compression to zstd or gzip", s.Compression)
	case s.CompressionType != "" && !slices.Contains(types, strings.ToLower(s.CompressionType)):
		return suggest.Unknown("compressionType", s.CompressionType, types)
	case s.CompressionType != "" && c.class == "":
		return errors.New("compressionType needs a compression")
	case s.MaxRecord < 0:
		return errors.New("maxRecord cannot be negative")
	}
	for _, class := range []string{s.KeyClass, s.ValueClass} {
		if _, err := writableNamed(cmp.Or(class, "Text")); err != nil {
			return err
		}
	}
	return typed.Validate(s.Fields)
}

func (s sequenceScheme) compression() string { return strings.ToLower(cmp.Or(s.Compression, "none")) }

func (s sequenceScheme) maxRecord() int {
	return int(min(cmp.Or(s.MaxRecord, defaultMaxRecord), 2*largestValue))
}
