package expr

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

// naive is the result for one record by the plainest means: an exact number (1 or 0 for a bool), null or bad.
type naive struct {
	value *big.Rat
	bad   bool
}

// term is a random expression over ints and decimals, with its own naive evaluation.
type term struct {
	source string
	isInt  bool
	scale  int
	at     func(row int) naive
}

type generator struct {
	*rand.Rand
	columns [][]string
}

var generatedTypes = []tuple.Type{tuple.Int, tuple.Int, tuple.Decimal(5, 2), tuple.Decimal(20, 4), tuple.Decimal(38, 0), tuple.Decimal(38, 9)}

func (g generator) value(t tuple.Type) string {
	switch choice := g.IntN(8); {
	case choice == 0:
		return null
	case choice < 4:
		return fmt.Sprint(g.IntN(7) - 3)
	case t == tuple.Int:
		return fmt.Sprint(int64(g.Uint64()) >> (g.IntN(4) * 16))
	}
	digits := make([]byte, max(1, int(t.Precision)-g.IntN(3)*int(t.Precision)/3))
	for i := range digits {
		digits[i] = "0123455999"[g.IntN(10)]
	}
	v, _ := new(big.Rat).SetString([]string{"", "-"}[g.IntN(2)] + string(digits) + fmt.Sprint("e-", t.Scale))
	return v.FloatString(int(t.Scale))
}

func tenTo(n int) *big.Rat {
	v, _ := new(big.Rat).SetString(fmt.Sprint("1e", n))
	return v
}

func cut(v *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(v.Num(), v.Denom())) }

func truth(b bool) naive { return naive{value: big.NewRat(int64(bit(b)), 1)} }

func (n naive) is(b bool) bool { return n.value != nil && (n.value.Sign() != 0) == b }

// checked makes a term bad where its value does not fit its type.
func (t term) checked(at func(row int) naive) term {
	limit := tenTo(tuple.MaxPrecision - t.scale)
	t.at = func(row int) naive {
		n := at(row)
		if n.value != nil && (t.isInt && !n.value.Num().IsInt64() || new(big.Rat).Abs(n.value).Cmp(limit) >= 0) {
			return naive{bad: true}
		}
		return n
	}
	return t
}

func both(a, b term, op func(x, y *big.Rat) naive) func(row int) naive {
	return func(row int) naive {
		x, y := a.at(row), b.at(row)
		if x.value == nil || y.value == nil {
			return naive{bad: x.bad || y.bad}
		}
		return op(x.value, y.value)
	}
}

func (g generator) leaf() term {
	if g.IntN(4) == 0 {
		v := int64(g.IntN(7) - 3)
		return term{fmt.Sprintf("(%d)", v), true, 0, func(int) naive { return naive{value: big.NewRat(v, 1)} }}
	}
	i := g.IntN(len(generatedTypes))
	return term{string(rune('a' + i)), generatedTypes[i] == tuple.Int, int(generatedTypes[i].Scale), func(row int) naive {
		v, _ := new(big.Rat).SetString(g.columns[i][row])
		return naive{value: v}
	}}
}

func (g generator) number(depth int) term {
	if depth == 0 {
		return g.leaf()
	}
	a, b := g.number(g.IntN(depth)), g.number(g.IntN(depth))
	t := term{isInt: a.isInt && b.isInt, scale: max(a.scale, b.scale)}
	infix := func(sign string, op func(z, x, y *big.Rat) *big.Rat) term {
		t.source = fmt.Sprintf("(%s %s %s)", a.source, sign, b.source)
		return t.checked(both(a, b, func(x, y *big.Rat) naive {
			if (sign == "%" || sign == "div") && y.Sign() == 0 {
				return naive{bad: true}
			}
			return naive{value: op(new(big.Rat), x, y)}
		}))
	}
	switch choice := g.IntN(8); {
	case choice == 0:
		return infix("-", (*big.Rat).Sub)
	case choice == 1 && a.scale+b.scale <= tuple.MaxPrecision:
		t.scale = a.scale + b.scale
		return infix("*", (*big.Rat).Mul)
	case choice == 2:
		return infix("%", func(z, x, y *big.Rat) *big.Rat { return z.Sub(x, z.Mul(y, cut(z.Quo(x, y)))) })
	case choice == 3:
		t.scale = 0
		t = infix("div", func(z, x, y *big.Rat) *big.Rat { return cut(z.Quo(x, y)) })
		t.source = fmt.Sprintf("div(%s, %s)", a.source, b.source)
		return t
	case choice == 4:
		return g.rounded(a)
	case choice == 5:
		t.source = fmt.Sprintf("(%s ?? %s)", a.source, b.source)
		return t.checked(func(row int) naive {
			if x := a.at(row); x.bad || x.value != nil {
				return x
			}
			return b.at(row)
		})
	case choice == 6:
		c := g.condition(depth - 1)
		t.source = fmt.Sprintf("(%s ? %s : %s)", c.source, a.source, b.source)
		return t.checked(func(row int) naive {
			if test := c.at(row); test.bad {
				return test
			} else if test.is(true) {
				return a.at(row)
			}
			return b.at(row)
		})
	}
	return infix("+", (*big.Rat).Add)
}

func (g generator) rounded(a term) term {
	places := g.IntN(9) - 3
	t := term{source: fmt.Sprintf("round(%s, %d)", a.source, places), isInt: a.isInt}
	if !a.isInt {
		t.scale = max(places, 0)
	}
	return t.checked(func(row int) naive {
		x := a.at(row)
		if x.value == nil {
			return x
		}
		v := new(big.Rat).Mul(x.value, tenTo(places))
		return naive{value: v.Quo(cut(v.Add(v, big.NewRat(int64(v.Sign()), 2))), tenTo(places))}
	})
}

func (g generator) condition(depth int) term {
	if depth == 0 || g.IntN(2) == 0 {
		a, b, sign := g.number(depth), g.number(depth/2), []string{"<", "<=", "==", "!=", ">=", ">"}[g.IntN(6)]
		return term{source: fmt.Sprintf("(%s %s %s)", a.source, sign, b.source), at: both(a, b, func(x, y *big.Rat) naive {
			order := x.Cmp(y)
			return truth(map[string]bool{"<": order < 0, "<=": order <= 0, "==": order == 0, "!=": order != 0, ">=": order >= 0, ">": order > 0}[sign])
		})}
	}
	a, b, or := g.condition(depth-1), g.condition(depth-1), g.IntN(2) == 0
	return term{source: fmt.Sprintf("(%s %s %s)", a.source, []string{"&&", "||"}[bit(or)], b.source), at: func(row int) naive {
		x := a.at(row)
		if x.bad || x.is(or) {
			return x
		}
		if y := b.at(row); y.bad || y.is(or) || x.value != nil {
			return y
		}
		return x
	}}
}

func TestAgreesWithNaiveArithmetic(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2)), columns: make([][]string, len(generatedTypes))}
	var fields tuple.Fields
	for i, typ := range generatedTypes {
		fields = append(fields, tuple.Field{Name: string(rune('a' + i)), Type: typ})
	}
	for range 600 {
		e := g.number(3)
		if g.IntN(3) == 0 {
			e = g.condition(3)
		}
		p := compile(t, e.source, fields)
		evaluator := p.NewEvaluator()
		for _, rows := range []int{g.IntN(20), g.IntN(3), g.IntN(30)} {
			b := &tuple.Batch{Len: rows}
			for i, typ := range generatedTypes {
				g.columns[i] = g.columns[i][:0]
				for range rows {
					g.columns[i] = append(g.columns[i], g.value(typ))
				}
				b.Columns = append(b.Columns, column(t, typ.String(), g.columns[i]...))
			}
			for row, got := range run(t, p, evaluator, b) {
				if want := e.expected(row, p.Type()); got != want && (want != "bad: " || !strings.HasPrefix(got, want)) {
					t.Fatalf("%s in row %d of %v\n got %s\nwant %s", e.source, row, g.columns, got, want)
				}
			}
		}
	}
}

func (t term) expected(row int, typ tuple.Type) string {
	switch n := t.at(row); {
	case n.bad:
		return "bad: "
	case n.value == nil:
		return null
	case typ == tuple.Bool:
		return fmt.Sprint(n.is(true))
	default:
		return n.value.FloatString(t.scale)
	}
}

func TestRoundingFloatsAgreesWithTheirDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var values, places []string
	for range 5000 {
		values = append(values, fmt.Sprintf("%d5e-%d", int64(random.Uint64())>>(18+random.IntN(45)), random.IntN(12)))
		places = append(places, fmt.Sprint(random.IntN(12)))
	}
	fields, b := table(column(t, "float", values...), column(t, "int", places...))
	p := compile(t, "round(a, b)", fields)
	for row, got := range p.NewEvaluator().Eval(b, &tuple.Faults{}).Floats {
		exact, _ := new(big.Rat).SetString(values[row])
		exact.SetString(exact.FloatString(int(b.Columns[1].Ints[row]))) // which rounds half away from zero
		if want, _ := exact.Float64(); got != want {
			t.Errorf("round(%s, %s) is %v, want %v", values[row], places[row], got, want)
		}
	}
}
