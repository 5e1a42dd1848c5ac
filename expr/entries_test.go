package expr

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weir/weir/tuple"
)

func TestDictionariesChangeNoResult(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 2)), []string{"", "7", "Red", "red", "a rather long Shade of blue", "x1"}
	for _, source := range []string{
		`lower(a)`, `a ?? "none"`, `a in ["red", "7"]`, `upper(a) + a + "!"`, `a matches "^\\d" ? nil : len(a)`, `a == nil`,
		`a startsWith "r" && b > 1`, `b > 1 ? int(trim(a)) : len(a)`, `lower(a) == lower(c)`, `split(a ?? "no value", " ")`,
	} {
		fields, _ := table(column(t, "string"), column(t, "int"), column(t, "string"))
		p := compile(t, source, fields)
		coded, plain := p.NewEvaluator(), p.NewEvaluator()
		for range 5 {
			random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			dictionary, coding := column(t, "string", words...), tuple.NewCoding(len(words))
			for range 4 {
				codes := make([]int32, 1+random.IntN(8))
				a, b, c := tuple.NewColumn(tuple.String), tuple.NewColumn(tuple.Int), tuple.NewColumn(tuple.String)
				b.Reset(len(codes))
				for row := range codes {
					codes[row], b.Ints[row] = random.Int32N(int32(len(words))), random.Int64N(4)
				}
				a.Gather(dictionary, codes)
				c.Gather(dictionary, make([]int32, len(codes)))
				if random.IntN(2) == 0 {
					a.SetNull(random.IntN(len(codes)))
				}
				_, batch := table(a, b, c)
				want := run(t, p, plain, batch)
				a.SetCoding(coding.Set(codes))
				if got := run(t, p, coded, batch); !slices.Equal(got, want) {
					t.Fatalf("%s of %q gives %q, want %q", source, a.Strings, got, want)
				}
			}
		}
	}
}
