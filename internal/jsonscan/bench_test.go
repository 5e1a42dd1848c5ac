package jsonscan

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func BenchmarkMember(b *testing.B) {
	for _, c := range []struct{ name, format string }{
		{"Flat", `{"sku":"sku-%d","count":%d,"cents":%d}`},
		{"Nested", `{"id":%d,"user":{"name":"Some One","tags":["a","b"],"score":%d},"count":%d,"page":"https://example.org/some/long/path?with=a&query=too","ok":true}`},
	} {
		random, objects := rand.New(rand.NewPCG(1, 2)), make([]string, 4096)
		for i := range objects {
			objects[i] = fmt.Sprintf(c.format, 1<<random.IntN(16), 1<<random.IntN(8), 1<<random.IntN(16))
		}
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				Member(objects[i%len(objects)], "count")
			}
		})
	}
}
