package typed

import (
	"fmt"
	"strings"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// NewCaster returns what converts a stored type to a declared one, or nil if they are the same.
func NewCaster(stored tuple.Type, d tuple.Declaration) (*expr.Caster, error) {
	if stored == d.Type {
		return nil, nil
	}
	caster, err := expr.NewCaster(stored, d)
	if err != nil {
		return nil, fmt.Errorf("the field %q is stored as %s: %w", d.Name, stored, err)
	}
	return caster, nil
}

// Emitter passes one worker's batches on, less their bad records.
type Emitter struct {
	// Columns has the stored values of each field in use, for the caller to set before Emit.
	Columns []*tuple.Column
	// Casters has an entry for each field, which is nil unless it is to be converted.
	Casters []*expr.Caster

	fields     tuple.Fields
	batch      tuple.Batch
	good       *tuple.Batch
	rows       []int32
	faults     tuple.Faults
	unreadable map[cell]string
	raw        []byte
}

type cell struct{ field, row int }

// NewEmitter returns an Emitter of the fields that are used.
func NewEmitter(fields tuple.Fields, used []bool) *Emitter {
	return &Emitter{
		Columns: make([]*tuple.Column, len(fields)), Casters: make([]*expr.Caster, len(fields)),
		fields: fields, batch: tuple.Batch{Columns: make([]*tuple.Column, len(fields))},
		good: tuple.NewBatch(fields, used), unreadable: map[cell]string{},
	}
}

// Reject marks a value of the coming batch as bad. The reason follows the value in a sentence.
func (e *Emitter) Reject(field, row int, value, reason string) {
	e.faults.Add(row, tuple.BadValue(e.fields[field].Name, value, reason))
	e.unreadable[cell{field, row}] = strings.Clone(value)
}

// Reset forgets the values that were rejected.
func (e *Emitter) Reset() {
	e.faults.Reset()
	clear(e.unreadable)
}

// Emit passes on n records.
func (e *Emitter) Emit(out scheme.Receiver, n int, origin tuple.Origin) error {
	defer e.Reset()
	e.batch.Len, e.batch.Origin = n, origin
	for i, column := range e.Columns {
		if e.batch.Columns[i] = column; e.Casters[i] != nil {
			e.batch.Columns[i] = e.Casters[i].Cast(column, &e.faults)
		}
	}
	if e.faults.Len() == 0 {
		return out.Batch(&e.batch)
	}
	// Each bad record comes after the good ones before it, so that a limit stops at the same place at any batch size.
	next := 0
	for _, fault := range e.faults.All() {
		if err := e.emitRange(out, next, fault.Row); err != nil {
			return err
		}
		if err := out.Reject(origin.Locate(fault.Row), e.describe(fault.Row), fault.Err); err != nil {
			return err
		}
		next = fault.Row + 1
	}
	return e.emitRange(out, next, n)
}

func (e *Emitter) emitRange(out scheme.Receiver, lo, hi int) error {
	if lo == hi {
		return nil
	}
	e.rows = e.rows[:0]
	for row := lo; row < hi; row++ {
		e.rows = append(e.rows, int32(row))
	}
	e.good.Gather(&e.batch, e.rows)
	return out.Batch(e.good)
}

// describe stands in for a record's raw text: a JSON object of the fields in use, as they are stored.
func (e *Emitter) describe(row int) string {
	e.raw = append(e.raw[:0], '{')
	for i, column := range e.Columns {
		if column == nil {
			continue
		}
		if len(e.raw) > 1 {
			e.raw = append(e.raw, ',')
		}
		e.raw = append(text.AppendQuoted(e.raw, e.fields[i].Name), ':')
		if value, found := e.unreadable[cell{i, row}]; found {
			e.raw = text.AppendQuoted(e.raw, value)
		} else {
			e.raw = text.AppendJSON(e.raw, column, row)
		}
	}
	e.raw = append(e.raw, '}')
	return tuple.View(e.raw)
}
