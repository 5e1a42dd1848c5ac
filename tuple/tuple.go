package tuple

import (
	"encoding/json"
	"math/big"
	"strings"
	"time"
)

// Tuple is a view of one record of a batch. It suits tests and tools; code that must be fast reads the columns.
type Tuple struct {
	Fields Fields
	Batch  *Batch
	Row    int
}

// Get returns the named field as [Column.Value] does. It is nil for a field that is absent or not in use.
func (t Tuple) Get(name string) any {
	if i := t.Fields.Index(name); i >= 0 && t.Batch.Columns[i] != nil {
		return t.Batch.Columns[i].Value(t.Row)
	}
	return nil
}

// Value returns a copy of a row: nil, a string, int64, float64, *big.Rat, bool, time.Time, []byte or json.RawMessage.
func (c *Column) Value(row int) any {
	if c.IsNull(row) {
		return nil
	}
	switch c.Type.Kind {
	case KindInt:
		return c.Ints[row]
	case KindFloat:
		return c.Floats[row]
	case KindDecimal:
		return new(big.Rat).SetFrac(c.Decimals[row].Big(), Pow10(c.Type.Scale).Big())
	case KindBool:
		return c.Bools[row]
	case KindDate:
		return time.Unix(c.Ints[row]*24*60*60, 0).UTC()
	case KindTime:
		return time.UnixMicro(c.Ints[row]).UTC()
	case KindBytes:
		return []byte(c.Strings[row])
	case KindJSON:
		return json.RawMessage(c.Strings[row])
	}
	return strings.Clone(c.Strings[row])
}
