package hbase

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// layout says where a record's fields are in a row. The first is its key.
type layout struct {
	columns []column
	// ofCells is true if each cell is a record.
	ofCells bool
}

type column struct {
	tuple.Declaration
	family, qualifier string
	binary            bool
}

func (l layout) fields() tuple.Fields {
	fields := make(tuple.Fields, len(l.columns))
	for i, c := range l.columns {
		fields[i] = c.Field()
	}
	return fields
}

func (t *Table) key() string { return cmp.Or(t.Key, "key") }

// The fields of a cell, after its key.
const (
	cellFamily = iota + 1
	cellQualifier
	cellTimestamp
	cellValue
)

func (t *Table) sourceLayout() (layout, error) {
	if t.Family != "" || slices.ContainsFunc(t.Fields, func(d tuple.Declaration) bool { return strings.Contains(d.Name, ":") }) {
		declared := t.Fields
		if !slices.ContainsFunc(declared, func(d tuple.Declaration) bool { return d.Name == t.key() }) {
			declared = append(slices.Clip(declared), tuple.Declare(t.key(), tuple.String))
		}
		return t.rowLayout(declared)
	}
	l := layout{ofCells: true}
	for _, name := range []string{t.key(), "family", "qualifier", "timestamp", "value"} {
		l.columns = append(l.columns, column{Declaration: tuple.Declare(name, tuple.String)})
	}
	l.columns[cellTimestamp].Type = tuple.Int
	for _, d := range t.Fields {
		at := l.fields().Index(d.Name)
		if at < 0 || at == cellTimestamp {
			return l, errNoFamily(d.Name)
		}
		l.columns[at].Declaration = d
	}
	return l, t.check(l)
}

func errNoFamily(field string) error {
	return fmt.Errorf("the field %q needs a column family: set family, or name it FAMILY:%[1]s", field)
}

func (t *Table) rowLayout(declared []tuple.Declaration) (layout, error) {
	l := layout{columns: []column{{}}}
	for _, d := range declared {
		family, qualifier, qualified := strings.Cut(d.Name, ":")
		if !qualified {
			family, qualifier = t.Family, d.Name
		}
		switch {
		case d.Name == t.key():
			l.columns[0].Declaration = d
		case family == "":
			return l, errNoFamily(d.Name)
		case slices.ContainsFunc(l.columns[1:], func(c column) bool { return c.family == family && c.qualifier == qualifier }):
			return l, fmt.Errorf("two fields are the column %s:%s", family, qualifier)
		default:
			l.columns = append(l.columns, column{Declaration: d, family: family, qualifier: qualifier})
		}
	}
	if len(l.columns) == 1 {
		return l, errors.New("there must be a field beside the key, as a row exists only while it has a cell")
	}
	return l, t.check(l)
}

// check also marks the columns that are binary.
func (t *Table) check(l layout) error {
	if name, found := l.fields().Repeated(); found {
		return fmt.Errorf("two fields have the name %q", name)
	}
	for _, name := range t.Binary {
		at, err := l.fields().Find(name)
		if err != nil {
			return fmt.Errorf("binary: %w", err)
		}
		if !slices.Contains([]tuple.Type{tuple.Int, tuple.Float, tuple.Bool}, l.columns[at].Type) {
			return fmt.Errorf("binary is for ints, floats and bools, and %q is of the type %s", name, l.columns[at].Type)
		}
		l.columns[at].binary = true
	}
	for _, c := range l.columns {
		if c.Path != "" {
			return fmt.Errorf("field %q: a column takes no path: declare it as json, and use cast", c.Name)
		}
		if _, err := text.NewParser(c.Declaration, text.Marks{}); err != nil {
			return fmt.Errorf("field %q: %w", c.Name, err)
		}
	}
	return nil
}

// decode sets a row of out, which is not null yet. parser is the column's.
func (c *column) decode(stored string, parser *text.Parser, out *tuple.Column, row int) error {
	data := tuple.ViewBytes(stored)
	switch {
	case c.Type == tuple.String && !utf8.ValidString(stored):
		return tuple.BadValue(c.Name, stored, "is not valid UTF-8: declare the field as bytes, or list it in binary")
	case c.Type == tuple.String || c.Type == tuple.Bytes:
		out.Strings[row] = stored
	case !c.binary:
		return parser.ParseValue(stored, out, row)
	case c.Type == tuple.Bool && len(data) == 1:
		out.Bools[row] = data[0] != 0
	case c.Type == tuple.Int && len(data) == 8:
		out.Ints[row] = int64(binary.BigEndian.Uint64(data))
	case c.Type == tuple.Int && len(data) == 4:
		out.Ints[row] = int64(int32(binary.BigEndian.Uint32(data)))
	case c.Type == tuple.Int && len(data) == 2:
		out.Ints[row] = int64(int16(binary.BigEndian.Uint16(data)))
	case c.Type == tuple.Float && len(data) == 8:
		out.Floats[row] = math.Float64frombits(binary.BigEndian.Uint64(data))
	case c.Type == tuple.Float && len(data) == 4:
		out.Floats[row] = float64(math.Float32frombits(binary.BigEndian.Uint32(data)))
	default:
		return tuple.BadValue(c.Name, stored, fmt.Sprintf("has %d bytes, which no binary %s has", len(data), c.Type))
	}
	return nil
}

// encode appends a row that is not null.
func (c *column) encode(dst []byte, in *tuple.Column, row int) []byte {
	switch {
	case c.Type == tuple.Bytes:
		return append(dst, in.Strings[row]...)
	case !c.binary:
		return text.Append(dst, in, row)
	case c.Type == tuple.Int:
		return binary.BigEndian.AppendUint64(dst, uint64(in.Ints[row]))
	case c.Type == tuple.Float:
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(in.Floats[row]))
	case in.Bools[row]:
		return append(dst, 0xff)
	}
	return append(dst, 0)
}
