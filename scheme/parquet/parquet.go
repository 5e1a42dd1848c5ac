// Package parquet reads and writes Apache Parquet files.
//
// Each row group is a split, and only the columns in use are fetched. Writers encode and compress whole row
// groups side by side. docs/binary-formats.md lists how Parquet's types map to weir's.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed"
	"github.com/weir/weir/tuple"
)

// Options are a Parquet scheme's settings. The zero value is the default.
type Options struct {
	// Fields declares the types of some columns, which are converted as they are read. The others keep their own.
	Fields []tuple.Declaration
	// Union allows files with different columns. A column that a file lacks is null.
	Union bool
	// MaxRecord is the most bytes that one value may take when read; a page may take four times that.
	// The default is 64 MB.
	MaxRecord int64
	// Compression is what pages are written with: snappy (the default), zstd, gzip, lz4, brotli or none.
	Compression string
}

const (
	defaultMaxRecord = 64 << 20
	// valuesInPage is how many values of the largest size a page may hold.
	valuesInPage = 4
	// largestValue is what the format's 32-bit sizes leave room for.
	largestValue = 1 << 30
)

var compressions = map[string]format.CompressionCodec{
	"none": format.Uncompressed, "snappy": format.Snappy, "zstd": format.Zstd,
	"gzip": format.Gzip, "lz4": format.Lz4Raw, "brotli": format.Brotli,
}

type parquetScheme struct{ Options }

// Scheme returns the Parquet scheme. Of several Options, the last counts.
func Scheme(options ...Options) scheme.Scheme {
	var s parquetScheme
	if len(options) > 0 {
		s.Options = options[len(options)-1]
		s.Fields = slices.Clone(s.Fields)
	}
	return s
}

func (s parquetScheme) Extension() string { return ".parquet" }

func (s parquetScheme) Declared() []tuple.Declaration { return s.Fields }

func (s parquetScheme) String() string {
	words := []string{"parquet"}
	if len(s.Fields) > 0 {
		words = append(words, fmt.Sprintf("fields=%v", s.Fields))
	}
	if s.Union {
		words = append(words, "union")
	}
	if s.MaxRecord != 0 {
		words = append(words, fmt.Sprintf("maxRecord=%d", s.MaxRecord))
	}
	if s.Compression != "" {
		words = append(words, "compression="+s.Compression)
	}
	return strings.Join(words, " ")
}

func (s parquetScheme) Validate() error {
	if _, known := compressions[s.compression()]; !known {
		return suggest.Unknown("compression", s.Compression, slices.Sorted(maps.Keys(compressions)))
	}
	if s.MaxRecord < 0 {
		return errors.New("maxRecord cannot be negative")
	}
	return typed.Validate(s.Fields)
}

func (s parquetScheme) compression() string { return strings.ToLower(cmp.Or(s.Compression, "snappy")) }

func (s parquetScheme) maxValue() int {
	return int(min(cmp.Or(s.MaxRecord, defaultMaxRecord), largestValue))
}
