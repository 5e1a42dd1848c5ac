package search

import (
	"math"
	"slices"
	"sync"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// column is what is known of one field's values.
type column struct {
	// width is the bytes that a value takes.
	width float64
	// domain is how many values it draws from. Dropping records does not change that, except by this field.
	domain func() float64
	// sample, if set, has some of the values at that position.
	sample   *tap.Sample
	position int
}

// guessedShare is that of the records for which a condition holds, where no sample tells.
const guessedShare = 1.0 / 3

// guessedColumn is one of which only the type is known.
func guessedColumn(t tuple.Type, records float64) column {
	c := column{width: 8, domain: func() float64 { return max(records, 1) }}
	switch t.Storage() {
	case tuple.InBools:
		c.width, c.domain = 1, func() float64 { return 2 }
	case tuple.InDecimals, tuple.InStrings:
		c.width = 16
	}
	return c
}

func sampledColumn(t tuple.Type, sample *tap.Sample, position int) column {
	c := guessedColumn(t, sample.Records)
	if sample.Head == nil || sample.Head.Len == 0 || sample.Head.Columns[position] == nil {
		return c
	}
	c.sample, c.position = sample, position
	c.domain = sync.OnceValue(func() float64 { return domainOf(c.keys(), sample.Records) })
	if values := sample.Head.Columns[position]; t.Storage() == tuple.InStrings {
		bytes := 0
		for row, s := range values.Strings {
			if !values.IsNull(row) {
				bytes += len(s)
			}
		}
		c.width = 4 + float64(bytes)/float64(sample.Head.Len)
	}
	return c
}

// keys returns the sampled values as text that compares as they do.
func (c column) keys() []string {
	head := c.sample.Head
	return sortkey.NewEncoder([]sortkey.Part{{Position: c.position, Type: head.Columns[c.position].Type}}).Encode(head).Strings
}

// domainOf estimates how many values there are in so many records, from the first ones. Equal neighbours count as one
// draw, since files are often ordered by a key. The result is the size of a domain from which that many draws would give
// as many values as were seen.
func domainOf(head []string, records float64) float64 {
	runs := slices.Compact(slices.Clone(head))
	values := make(map[string]struct{}, len(runs))
	for _, value := range runs {
		values[value] = struct{}{}
	}
	draws := float64(len(runs))
	least, most := float64(len(values)), draws*records/float64(len(head))
	if records <= float64(len(head)) {
		return least
	}
	for seen := least; most > least*1.001; {
		if size := math.Sqrt(least * most); -size*math.Expm1(-draws/size) < seen {
			least = size
		} else {
			most = size
		}
	}
	return least
}

// shareOf estimates for which share of the records a condition holds, by trying it on a sample that has its fields.
func shareOf(condition *expr.Expr, columnOf func(field string) column) float64 {
	var sample *tap.Sample
	var fields tuple.Fields
	var values tuple.Batch
	ordered := false
	for _, name := range condition.Fields() {
		c := columnOf(name)
		if c.sample == nil || sample != nil && c.sample != sample {
			return guessedShare
		}
		sample, values.Len, values.Columns = c.sample, c.sample.Head.Len, append(values.Columns, c.sample.Head.Columns[c.position])
		fields, ordered = append(fields, tuple.Field{Name: name, Type: sample.Head.Columns[c.position].Type}), ordered || slices.IsSorted(c.keys())
	}
	program, err := condition.BindCondition(fields)
	if sample == nil || err != nil {
		return guessedShare
	}
	var faults tuple.Faults
	rows := op.TrueRows(nil, program.NewEvaluator().Eval(&values, &faults), &faults)
	held, tried := max(float64(len(rows)), 0.5), float64(values.Len)
	if !ordered || sample.Records <= tried {
		return held / tried
	}
	// The first records of an ordered field say little of the others, unless a range of its values ends among them.
	switch {
	case len(rows) == 0 || len(rows) == values.Len:
		return guessedShare
	case int(rows[len(rows)-1]-rows[0]) >= len(rows):
		return held / tried
	case int(rows[len(rows)-1]) == values.Len-1:
		return 1 - (tried-held)/sample.Records
	}
	return held / sample.Records
}
