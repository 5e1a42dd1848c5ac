package parquet

import (
	"testing"

	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestConformance(t *testing.T) { schemetest.Run(t, schemetest.Subject{Scheme: Scheme()}) }

var distinctValues = map[string]int{"repeated": 100, "distinct": 1 << 30}

func BenchmarkWrite(b *testing.B) {
	for _, field := range typedtest.Fields(b, everyType...) {
		for name, distinct := range distinctValues {
			fields := tuple.Fields{field}
			b.Run(field.Type.String()+"/"+name, func(b *testing.B) {
				schemetest.BenchmarkWrite(b, Scheme(), fields, sample(fields, 1, groupRows, distinct, 0.1))
			})
		}
	}
}

func BenchmarkRead(b *testing.B) {
	fields := typedtest.Fields(b, everyType...)
	for name, distinct := range distinctValues {
		file := schemetest.File("in", write(b, Options{}, fields, sample(fields, 1, groupRows, distinct, 0.1)))
		for _, field := range fields {
			b.Run(field.Type.String()+"/"+name, func(b *testing.B) { schemetest.BenchmarkRead(b, Scheme(), file, field.Name) })
		}
	}
}
