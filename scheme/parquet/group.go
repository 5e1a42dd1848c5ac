package parquet

import (
	"context"
	"fmt"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed"
	"github.com/weir/weir/tuple"
)

// fieldReader reads one field of a row group.
type fieldReader interface {
	// ready returns how many rows can be read at once, which is one or more.
	ready() (int, error)
	// read returns the next n rows, which stay valid until the next call of either method.
	read(n int) (*values, error)
}

// absentReader reads a field that a file has no values for.
type absentReader struct{ values }

func (r *absentReader) ready() (int, error) { return tuple.BatchSize, nil }

func (r *absentReader) read(n int) (*values, error) {
	r.ResetNull(n)
	return &r.values, nil
}

// groupReader is one worker's memory for reading row groups.
type groupReader struct {
	emitter *typed.Emitter
	// These have an entry for each field.
	readers []fieldReader
	leaves  [][]*leafReader
	nested  []*nestedReader
}

func newGroupReader(s *scan) *groupReader {
	n := len(s.fields)
	return &groupReader{
		emitter: typed.NewEmitter(s.fields, s.Used),
		readers: make([]fieldReader, n), leaves: make([][]*leafReader, n), nested: make([]*nestedReader, n),
	}
}

// start readies the reader of one field.
func (r *groupReader) start(g *group, field int) (err error) {
	c := g.columns[field]
	r.emitter.Casters[field] = nil
	if c == nil {
		r.readers[field] = &absentReader{values{Column: tuple.Column{Type: g.scan.fields[field].Type}}}
		return nil
	}
	if c.declared != nil {
		if r.emitter.Casters[field], err = typed.NewCaster(c.Type, *c.declared); err != nil {
			return err
		}
	}
	for i, l := range c.leaves {
		if i == len(r.leaves[field]) {
			r.leaves[field] = append(r.leaves[field], new(leafReader))
		}
		if err := r.leaves[field][i].reset(l, g.file, g.chunk(l)); err != nil {
			return err
		}
	}
	if c.shape == nil {
		r.readers[field] = r.leaves[field][0]
		return nil
	}
	if r.nested[field] == nil {
		r.nested[field] = new(nestedReader)
	}
	r.nested[field].reset(g, c, r.leaves[field])
	r.readers[field] = r.nested[field]
	return nil
}

func (r *groupReader) read(ctx context.Context, g *group, out scheme.Receiver) error {
	r.emitter.Reset()
	for _, field := range g.scan.used {
		if err := r.start(g, field); err != nil {
			return g.explain(field, err)
		}
	}
	origin := &position{File: g.file.name, Line: g.before + 1}
	for left := g.NumRows; left > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, err := r.fill(g, int(min(left, int64(g.scan.BatchSize))))
		if err != nil {
			return err
		}
		if err := r.emitter.Emit(out, n, origin); err != nil {
			return err
		}
		left, origin.Line = left-int64(n), origin.Line+int64(n)
	}
	return nil
}

// fill gives the emitter up to n records. A batch ends where any column's page does, so strings need no copying.
func (r *groupReader) fill(g *group, n int) (int, error) {
	for _, field := range g.scan.used {
		ready, err := r.readers[field].ready()
		if err != nil {
			return 0, g.explain(field, err)
		}
		n = min(n, ready)
	}
	for _, field := range g.scan.used {
		v, err := r.readers[field].read(n)
		if err != nil {
			return 0, g.explain(field, err)
		}
		r.emitter.Columns[field] = &v.Column
		for row, bad := range v.bad {
			r.emitter.Reject(field, row, bad.text, bad.reason)
		}
	}
	return n, nil
}

func (g *group) explain(field int, err error) error {
	return g.file.explain(fmt.Errorf("column %q: %w", g.scan.fields[field].Name, err))
}
