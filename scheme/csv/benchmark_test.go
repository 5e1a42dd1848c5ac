package csv_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(letter string) string { return strings.Repeat(letter, 3+random.IntN(9)) }
	plain := func() string { return word("x") }
	// rarely makes one value in n special.
	rarely := func(n int, special string) func() string {
		return func() string {
			if random.IntN(n) == 0 {
				return special
			}
			return plain()
		}
	}
	for _, shape := range []struct {
		name, end string
		width     int
		value     func() string
	}{
		{"plain", "\n", 9, plain},
		{"CRLF", "\r\n", 9, plain},
		{"wide", "\n", 300, plain},
		{"someQuoted", "\n", 9, rarely(400, `"é, b"`)},
		{"sparse", "\n", 9, rarely(2, "")},
		{"allQuoted", "\r\n", 9, func() string { return `"` + plain() + `"` }},
		{"strayQuotes", "\n", 9, rarely(9, `5" nail`)},
		{"nonASCII", "\n", 9, func() string { return word("雨") }},
		{"longText", "\n", 3, func() string {
			return `"` + strings.Repeat(`Some ""words"", and `+strings.Repeat(plain(), 9)+"\n", 10) + `"`
		}},
		{"tenthRagged", "\n", 9, rarely(90, "a,b")},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var content []byte
			for row := 0; len(content) < 8<<20; row++ {
				values := make([]string, shape.width)
				for i := range values {
					if values[i] = shape.value(); row == 0 {
						values[i] = fmt.Sprint("c", i)
					}
				}
				content = append(content, strings.Join(values, ",")+shape.end...)
			}
			schemetest.BenchmarkRead(b, csv.Scheme(), schemetest.File("in.csv", content), "c0", "c2", "c8")
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	for name, t := range map[string]tuple.Type{"string": tuple.String, "int": tuple.Int, "float": tuple.Float} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			fields := tuple.Fields{{Name: "a", Type: t}, {Name: "b", Type: t}, {Name: "c", Type: t}, {Name: "d", Type: t}}
			batch := tuple.NewBatch(fields, nil)
			batch.Reset(16 * tuple.BatchSize)
			for _, c := range batch.Columns {
				for row := range c.Strings {
					c.Strings[row] = strings.Repeat("x", 3+random.IntN(20)) + strings.Repeat(",", random.IntN(50)/49)
				}
				for row := range c.Ints {
					c.Ints[row] = random.Int64N(1e8)
				}
				for row := range c.Floats {
					c.Floats[row] = float64(random.IntN(1e5)) / 100
				}
			}
			schemetest.BenchmarkWrite(b, csv.Scheme(), fields, batch)
		})
	}
}
