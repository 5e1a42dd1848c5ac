package sequencefile

import (
	"testing"

	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestConformance(t *testing.T) {
	for _, c := range []struct {
		options    Options
		key, value string
	}{
		{Options{}, "int", "string"},
		{Options{Compression: "snappy"}, "time", "bytes"},
		{Options{Compression: "lz4", CompressionType: "record"}, "float", "json"},
		{Options{Compression: "zstd"}, "decimal(38,10)", "bool"},
	} {
		fields := typedtest.Fields(t, "key "+c.key, "value "+c.value)
		c.options.Fields = schemetest.Declarations(fields)
		t.Run(c.key+" to "+c.value, func(t *testing.T) {
			schemetest.Run(t, schemetest.Subject{
				Scheme: Scheme(c.options), Fields: fields, Holds: func(c *tuple.Column, row int) bool { return !c.IsNull(row) },
			})
		})
	}
}

func BenchmarkRead(b *testing.B) {
	for _, options := range everyCompression() {
		file := schemetest.File("in", write(b, options, numberedText, numbered(20_000)...))
		b.Run(Scheme(options).String(), func(b *testing.B) { schemetest.BenchmarkRead(b, Scheme(), file) })
	}
}

func BenchmarkWrite(b *testing.B) {
	fields := typedtest.Fields(b, numberedText...)
	batch := typedtest.Batch(b, fields, numbered(tuple.BatchSize)...)
	for _, options := range everyCompression() {
		b.Run(Scheme(options).String(), func(b *testing.B) { schemetest.BenchmarkWrite(b, Scheme(options), fields, batch) })
	}
}
