package oracle

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/weir/weir/tuple"
)

type random struct{ *rand.Rand }

func (r random) chance(percent int) bool { return r.IntN(100) < percent }

func (r random) between(least, most int) int { return least + r.IntN(most-least+1) }

// oneOf gives up if there is no choice, so that another step is tried.
func oneOf[T any](r random, choices ...T) T {
	require(len(choices) > 0)
	return choices[r.IntN(len(choices))]
}

// someOf returns at most n choices, in any order.
func someOf[T any](r random, choices []T, n int) []T {
	return mapped(r.Perm(len(choices))[:min(n, len(choices))], func(i int) T { return choices[i] })
}

// commonFields are what sources choose from, so that they can be merged and joined by name.
var commonFields = tuple.Fields{
	{Name: closureField, Type: tuple.Int}, {Name: "s", Type: tuple.String}, {Name: "k", Type: tuple.Int}, {Name: "w", Type: tuple.String},
	{Name: "x", Type: tuple.Float}, {Name: "y", Type: tuple.Float}, {Name: "price", Type: tuple.Decimal(9, 2)}, {Name: "wide", Type: tuple.Decimal(38, 4)},
	{Name: "flag", Type: tuple.Bool}, {Name: "d", Type: tuple.Date}, {Name: "at", Type: tuple.Time}, {Name: "raw", Type: tuple.Bytes}, {Name: "doc", Type: tuple.JSON},
}

// ordinary returns the i-th plain value of a type.
func ordinary(t tuple.Type, i int) Value {
	switch t.Kind {
	case tuple.KindInt:
		return int64(i)
	case tuple.KindFloat:
		return float64(i-2) / 4
	case tuple.KindDecimal:
		return Decimal{big.NewInt(int64(i-2) * 25), t.Scale}
	case tuple.KindBool:
		return i%2 == 0
	case tuple.KindDate:
		return Date(20000 + i*7)
	case tuple.KindTime:
		return Time(20000*microsecondsInDay + i*microsecondsInDay/2)
	case tuple.KindBytes:
		return Bytes(big.NewInt(int64(i) * 255).Bytes())
	case tuple.KindJSON:
		return JSON(fmt.Sprintf([]string{`[%d]`, `[%d,"b",null]`, `[[%d],{"a":1}]`, `["%d",2]`}[i%4], i))
	}
	return fmt.Sprintf([]string{"%d", "a%d", "to be %d", "b %d a", "a shared start of some length %d"}[i%5], i)
}

// awkward returns the values of a type at which encodings and arithmetic change their ways.
func awkward(t tuple.Type) []Value {
	switch t.Kind {
	case tuple.KindInt:
		return []Value{int64(-1), int64(255), int64(256), int64(-7), int64(1 << 32), int64(math.MaxInt64), int64(math.MinInt64), int64(-math.MaxInt64)}
	case tuple.KindFloat:
		return []Value{math.NaN(), math.Float64frombits(0xfff8000000000002), math.Copysign(0, -1), 0.0, math.Inf(1), math.Inf(-1), 0.1, -1e21, 1e-7}
	case tuple.KindDecimal:
		most := new(big.Int).Sub(pow10(t.Precision), big.NewInt(1))
		digits := []*big.Int{most, new(big.Int).Neg(most), big.NewInt(-1), pow10(t.Scale), pow10(t.Precision / 2), pow10(t.Precision - 2)}
		return mapped(digits, func(d *big.Int) Value { return Decimal{d, t.Scale} })
	case tuple.KindBool:
		return []Value{true, false}
	case tuple.KindDate:
		return []Value{Date(0), Date(-1), Date(-719162), Date(2932896)}
	case tuple.KindTime:
		return []Value{Time(0), Time(-1), Time(1), Time(1_500_000), Time(-microsecondsInDay)}
	case tuple.KindBytes:
		return mapped(append(awkwardStrings(), "\xff", "\xff\xff", "\xfe\x00", strings.Repeat("\xff", 16)), func(s string) Value { return Bytes(s) })
	case tuple.KindJSON:
		return []Value{JSON(`[]`), JSON(`{}`), JSON(`7`), JSON(`"7"`), JSON(`"a b"`), JSON(`[null]`), JSON(`true`), JSON(`{"a":[1,2]}`)}
	}
	return mapped(awkwardStrings(), func(s string) Value { return s })
}

func awkwardStrings() []string {
	all := []string{"", " ", "\x00", "\x01", "\x00\x00", "\x00\x01", "a", "a\x00", "a\x01", "a\x00b", "é \"ü\"", " 12 ", "-3", "99999999999999999999"}
	for _, n := range []int{7, 8, 9, 15, 16, 17, 254, 255, 256} {
		all = append(all, strings.Repeat("a", n), strings.Repeat("a", n-1)+"\x00", strings.Repeat("a", n-1)+"b")
	}
	return all
}

// source makes a source with some of the common fields.
func (g *generator) source(name string) Source {
	s := Source{Name: name, Fields: slices.Concat(g.sharedFields, someOf(g.random, commonFields, g.IntN(4)))}
	s.Fields = pick(s.Fields, distinct(someOf(g.random, s.Fields.Names(), len(s.Fields))))
	count := oneOf(g.random, g.size, g.size, g.between(1, g.size), g.between(1, g.size), g.between(1, 5))
	if g.chance(5) {
		count = 0
	}
	for range count {
		s.Records = append(s.Records, Record{})
	}
	for _, f := range s.Fields {
		next := g.column(f.Type, count)
		for _, r := range s.Records {
			r[f.Name] = next()
		}
	}
	if count > 0 && g.chance(25) {
		for range g.between(1, 1+count/8) {
			if at := g.IntN(count); g.chance(30) || s.Records[at] == nil {
				s.Records[at] = nil
			} else {
				s.Records[at][oneOf(g.random, s.Fields...).Name] = Unreadable{}
			}
		}
	}
	return s
}

// column chooses how one field's values are spread.
func (g *generator) column(t tuple.Type, count int) func() Value {
	kinds := oneOf(g.random, 1, 3, 8, 1+count/4, 1+count, 1+count, 1+4*count)
	nulls, odd, giant := oneOf(g.random, 0, 0, 0, 5, 20, 20, 60), oneOf(g.random, 0, 0, 3, 30, 70), oneOf(g.random, 0, 0, 0, 0, 50, 90)
	if g.chance(1) {
		nulls = 100
	}
	skewed, odds := g.chance(30), awkward(t)
	return func() Value {
		switch {
		case g.chance(nulls):
			return nil
		case g.chance(giant):
			return ordinary(t, 1)
		case g.chance(odd):
			return oneOf(g.random, odds...)
		case skewed:
			return ordinary(t, g.IntN(1+g.IntN(1+g.IntN(kinds))))
		}
		return ordinary(t, g.IntN(kinds))
	}
}

func distinct(names []string) (once []string) {
	for _, name := range names {
		if !slices.Contains(once, name) {
			once = append(once, name)
		}
	}
	return once
}
