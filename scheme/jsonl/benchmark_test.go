package jsonl_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

// sample makes a file of records that have those members beside some usual ones.
func sample(comma string, shuffled bool, more func(random *rand.Rand) string) scheme.File {
	random := rand.New(rand.NewPCG(1, 1))
	var content []byte
	for len(content) < 8<<20 {
		word := strings.Repeat("x", 3+random.IntN(12))
		members := []string{
			fmt.Sprint(`"id":`, random.IntN(1e7)), `"name":"` + word + `"`, `"at":"2026-03-01T09:30:00Z"`, more(random),
			fmt.Sprintf(`"shop":{"city":"%s","open":%t,"tags":["a","%[1]s"]}`, word, random.IntN(2) == 0), fmt.Sprint(`"price":`, random.IntN(900), ".25"),
		}
		if shuffled {
			random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		}
		content = append(content, "{"+strings.Join(members, comma)+"}\n"...)
	}
	return schemetest.File("in.jsonl", content)
}

func repeated(open, part, end string, n int) func(*rand.Rand) string {
	return func(random *rand.Rand) string { return open + strings.Repeat(part, n/2+random.IntN(n)) + end }
}

func BenchmarkRead(b *testing.B) {
	s := jsonl.Scheme(jsonl.Options{Fields: []tuple.Declaration{
		tuple.Declare("id", tuple.Int), tuple.Declare("name", tuple.String), {Name: "city", Type: tuple.String, Path: "shop.city"},
	}})
	short := repeated(`"note":"`, "x", `"`, 10)
	for _, shape := range []struct {
		name, comma string
		shuffled    bool
		more        func(*rand.Rand) string
	}{
		{"plain", ",", false, short},
		{"spaced", ", ", false, short},
		{"shuffled", ",", true, short},
		{"longText", ",", false, repeated(`"note":"`, "Some words, and 雨 too. ", `"`, 80)},
		{"escapes", ",", false, repeated(`"note":"`, `\u96e8`, `"`, 40)},
		{"numbers", ",", false, repeated(`"series":[`, "0.125,", "1]", 40)},
		{"objects", ",", false, repeated(`"items":[`, `{"sku":"abcdef","count":2},`, "{}]", 10)},
		{"uniqueKeys", ",", false, func(random *rand.Rand) string { return fmt.Sprintf(`"by":{"%d":1}`, random.Int()) }},
	} {
		b.Run(shape.name, func(b *testing.B) { schemetest.BenchmarkRead(b, s, sample(shape.comma, shape.shuffled, shape.more)) })
	}
}

func BenchmarkInfer(b *testing.B) {
	file := sample(",", false, repeated(`"note":"`, "x", `"`, 10))
	b.SetBytes(file.Size)
	for b.Loop() {
		if _, err := jsonl.Scheme().Open(b.Context(), scheme.Probe{Files: []scheme.File{file}, Workers: 1}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	fields := schemetest.EveryType()[:3]
	schemetest.BenchmarkWrite(b, jsonl.Scheme(), fields, schemetest.Records(fields, tuple.BatchSize, 1, nil))
}
