package parquet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

var everyType = []string{
	"s string", "i int", "f float", "small decimal(9,2)", "medium decimal(18,0)", "large decimal(38,10)",
	"b bool", "d date", "t time", "raw bytes", "j json",
}

// sample makes n records. Each column draws from about so many distinct values, and that share of it is null.
func sample(fields tuple.Fields, seed uint64, n, distinct int, nulls float64) *tuple.Batch {
	random := rand.New(rand.NewPCG(seed, 0))
	b := tuple.NewBatch(fields, nil)
	b.Reset(n)
	for _, c := range b.Columns {
		for row := range n {
			setSample(c, row, random.IntN(distinct))
			if random.Float64() < nulls {
				c.SetNull(row)
			}
		}
	}
	return b
}

func setSample(c *tuple.Column, row, choice int) {
	v := int64(uint64(choice) * 0x9e3779b97f4a7c15)
	switch c.Type.Kind {
	case tuple.KindInt:
		c.Ints[row] = v
	case tuple.KindDate:
		c.Ints[row] = v % 700_000
	case tuple.KindTime:
		c.Ints[row] = v % 6e16
	case tuple.KindFloat:
		if c.Floats[row] = float64(v%1e9) / 8; choice%1000 == 1 {
			c.Floats[row] = math.Inf(-1)
		}
	case tuple.KindBool:
		c.Bools[row] = v < 0
	case tuple.KindDecimal:
		_, c.Decimals[row] = tuple.Int128{Lo: uint64(v) * 3, Hi: v}.QuoRem(tuple.Pow10(c.Type.Precision))
	case tuple.KindJSON:
		c.Strings[row] = fmt.Sprintf(`{"a":[%d]}`, choice)
	case tuple.KindBytes:
		c.Strings[row] = strings.Repeat("\xff\x00", choice%3) + fmt.Sprint(choice)
	default:
		c.Strings[row] = strings.Repeat("é", choice%13) + strings.TrimPrefix(fmt.Sprint(choice), "0")
	}
}

func write(t testing.TB, options Options, fields tuple.Fields, batches ...*tuple.Batch) []byte {
	t.Helper()
	content, refused := typedtest.Write(t, Scheme(options), scheme.Target{Fields: fields}, batches...)
	if len(refused) > 0 {
		t.Fatalf("records were refused: %q", refused)
	}
	return content
}

// table returns a file of those fields, in which each group of rows is a row group.
func table(t testing.TB, specs []string, groups ...[]string) []byte {
	t.Helper()
	fields := typedtest.Fields(t, specs...)
	var batches []*tuple.Batch
	for _, rows := range groups {
		batches = append(batches, typedtest.Batch(t, fields, rows...), nil)
	}
	return write(t, Options{}, fields, batches...)
}

func read(t testing.TB, options Options, request scheme.Request, content []byte) typedtest.Result {
	t.Helper()
	result, err := typedtest.Read(Scheme(options), request, schemetest.File("in.parquet", content))
	if err != nil {
		t.Fatal(err)
	}
	return result
}
