package lines_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func BenchmarkRead(b *testing.B) {
	for name, length := range map[string]int{"words": 10, "log": 160, "long": 5000} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			var content []byte
			for len(content) < 8<<20 {
				content = append(content, strings.Repeat("x", length/2+random.IntN(length))+"\n"...)
			}
			schemetest.BenchmarkRead(b, lines.Scheme(), schemetest.File("in.txt", content))
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	fields := tuple.Fields{{Name: "word", Type: tuple.String}, {Name: "count", Type: tuple.Int}}
	schemetest.BenchmarkWrite(b, lines.Scheme(), fields, schemetest.Records(fields, tuple.BatchSize, 1, func(c *tuple.Column, row int) bool {
		return c.Type != tuple.String || !strings.ContainsAny(c.Strings[row], "\n\t")
	}))
}
