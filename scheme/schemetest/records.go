package schemetest

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// EveryType has a field of each kind.
func EveryType() tuple.Fields {
	return tuple.Fields{
		{Name: "id", Type: tuple.Int}, {Name: "note", Type: tuple.String}, {Name: "ratio", Type: tuple.Float},
		{Name: "price", Type: tuple.Decimal(9, 2)}, {Name: "total", Type: tuple.Decimal(38, 10)}, {Name: "paid", Type: tuple.Bool},
		{Name: "day", Type: tuple.Date}, {Name: "at", Type: tuple.Time}, {Name: "blob", Type: tuple.Bytes},
		{Name: "extra", Type: tuple.JSON}, {Name: "größe, \"netto\"", Type: tuple.String},
	}
}

// Declarations declares fields with no format, zone or path.
func Declarations(fields tuple.Fields) []tuple.Declaration {
	declared := make([]tuple.Declaration, len(fields))
	for i, field := range fields {
		declared[i] = tuple.Declare(field.Name, field.Type)
	}
	return declared
}

var (
	stringParts = []string{"a", "weir", "42", " ", ",", "\t", ";", `"`, `""`, "\n", "\r\n", "\r", `\`, "'", "#", "é", "雨", "😀", "null", "\n1,x\n"}
	jsonValues  = []string{`1`, `-2.5e3`, `"text"`, `true`, `[]`, `{}`, `[1,"a b",null]`, `{"a":{"b":["\"\n"]}}`}
	floatValues = []float64{0, 1, -0.1, 1e21, 1e-7, math.MaxFloat64, math.SmallestNonzeroFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	intValues   = []int64{0, -1, math.MaxInt64, math.MinInt64}
)

// Records makes n records of awkward values, the same for the same seed. If holds is not nil, it approves each value.
func Records(fields tuple.Fields, n int, seed uint64, holds func(c *tuple.Column, row int) bool) *tuple.Batch {
	random := rand.New(rand.NewPCG(seed, 0))
	batch := tuple.NewBatch(fields, nil)
	batch.Reset(n)
	for _, c := range batch.Columns {
		for row := range n {
			for fill(c, row, random); holds != nil && !holds(c, row); {
				fill(c, row, random)
			}
		}
	}
	return batch
}

func fill(c *tuple.Column, row int, random *rand.Rand) {
	if null := random.IntN(8) == 0; null || c.HasNulls() {
		c.NullMask()[row] = null
	}
	anyInt := int64(random.Uint64()) >> random.IntN(64)
	switch c.Type.Kind {
	case tuple.KindInt:
		c.Ints[row] = orEdge(random, anyInt, intValues...)
	case tuple.KindFloat:
		c.Floats[row] = orEdge(random, float64(anyInt)/1000, floatValues...)
	case tuple.KindDecimal:
		limit := tuple.Pow10(c.Type.Precision)
		largest, _ := limit.Add(tuple.Int128Of(-1))
		_, some := tuple.Int128Of(anyInt).QuoRem(limit)
		c.Decimals[row] = orEdge(random, some, largest, largest.Neg())
	case tuple.KindBool:
		c.Bools[row] = anyInt&1 == 0
	case tuple.KindDate:
		c.Ints[row] = orEdge(random, anyInt%50_000, text.MinDate, text.MaxDate)
	case tuple.KindTime:
		c.Ints[row] = orEdge(random, anyInt%4e15, text.MinTime, text.MaxTime)
	case tuple.KindBytes:
		blob := make([]byte, random.IntN(12))
		for i := range blob {
			blob[i] = byte(random.Uint32())
		}
		c.Strings[row] = string(blob)
	case tuple.KindJSON:
		c.Strings[row] = jsonValues[random.IntN(len(jsonValues))]
	default:
		var value strings.Builder
		for range random.IntN(1 << random.IntN(7)) {
			value.WriteString(stringParts[random.IntN(len(stringParts))])
		}
		c.Strings[row] = value.String()
	}
}

// orEdge returns usual most of the time.
func orEdge[T any](random *rand.Rand, usual T, edges ...T) T {
	if random.IntN(5) == 0 {
		return edges[random.IntN(len(edges))]
	}
	return usual
}
