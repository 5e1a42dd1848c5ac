package tuple

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Fault says why one record of a batch is bad.
type Fault struct {
	Row int
	Err error
}

// Faults collects the bad records of one batch. The zero value is ready to use.
type Faults struct {
	list   []Fault
	marked []bool
}

// Add marks a row as bad. A row keeps its first error, which must not point into the batch.
func (f *Faults) Add(row int, err error) {
	if f.Has(row) {
		return
	}
	if missing := row + 1 - len(f.marked); missing > 0 {
		f.marked = append(f.marked, make([]bool, missing)...)
	}
	f.marked[row] = true
	f.list = append(f.list, Fault{Row: row, Err: err})
}

// Has reports whether a row is bad.
func (f *Faults) Has(row int) bool { return row < len(f.marked) && f.marked[row] }

// Len returns the number of bad rows.
func (f *Faults) Len() int { return len(f.list) }

// All returns the faults in order of row.
func (f *Faults) All() []Fault {
	slices.SortFunc(f.list, func(a, b Fault) int { return cmp.Compare(a.Row, b.Row) })
	return f.list
}

// Good appends to rows those of the first n rows that are not bad.
func (f *Faults) Good(rows []int32, n int) []int32 {
	for row := range n {
		if !f.Has(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// Reset forgets all faults.
func (f *Faults) Reset() { f.list, f.marked = f.list[:0], f.marked[:0] }

// BadValue is the error for a field's value, as text, that cannot be used. The reason follows the value in a
// sentence: "is not an int".
func BadValue(field, value, reason string) error {
	if field == "" {
		return fmt.Errorf("%s %s", Excerpt(value), reason)
	}
	return fmt.Errorf("field %q: %s %s", field, Excerpt(value), reason)
}

// Excerpt quotes a value for a message, cut short if it is long.
func Excerpt(value string) string {
	const most = 120
	characters := 0
	for at := range value {
		if characters++; characters > most {
			return strconv.Quote(value[:at]) + "..."
		}
	}
	return strconv.Quote(value)
}
