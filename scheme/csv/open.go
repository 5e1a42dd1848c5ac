package csv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

// layout is what the headers of a set of files say.
type layout struct {
	*format
	// declared has an entry for each field, also for those that the options leave as strings.
	declared []tuple.Declaration
	// shapes has an entry for each distinct header line.
	shapes map[string]shape
}

// shape says where one header has the fields.
type shape struct {
	width int
	// columns has each field's column, or -1.
	columns []int
}

func (l *layout) Fields() tuple.Fields { return textio.FieldsOf(l.declared) }

func (f *format) Open(ctx context.Context, probe scheme.Probe) (scheme.Layout, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	declared := textio.Without(f.Fields, probe.Supplied)
	l := &layout{format: f, declared: declared, shapes: map[string]shape{}}
	if f.NoHeader {
		if len(declared) == 0 {
			return nil, errors.New("with header: false, fields must list all of the columns")
		}
		l.shapes[""] = shape{width: len(declared), columns: l.Fields().Positions()}
		return l, nil
	}
	headers, err := f.distinctHeaders(ctx, probe)
	if err == nil && len(headers) > 0 {
		err = l.match(headers, probe.Supplied)
	}
	if err != nil {
		return nil, err
	}
	l.followEarlier()
	return l, nil
}

// distinctHeaders reads all headers in parallel, and returns the first of each kind in the files' order.
func (f *format) distinctHeaders(ctx context.Context, probe scheme.Probe) ([]header, error) {
	headers := make([]header, len(probe.Files))
	err := textio.InParallel(ctx, len(headers), probe.Workers, func(i int) (err error) {
		headers[i], err = f.probe(ctx, probe.Files[i], false)
		return err
	})
	if err != nil {
		return nil, err
	}
	var firsts []int
	seen := map[string]bool{"": true}
	for i, h := range headers {
		if !seen[h.line] {
			seen[h.line], firsts = true, append(firsts, i)
		}
	}
	distinct := make([]header, len(firsts))
	return distinct, textio.InParallel(ctx, len(firsts), probe.Workers, func(i int) (err error) {
		distinct[i], err = f.probe(ctx, probe.Files[firsts[i]], true)
		return err
	})
}

func (f *format) probe(ctx context.Context, file scheme.File, check bool) (header, error) {
	in, err := f.settings.Open(ctx, file)
	if err != nil {
		return header{}, err
	}
	h, err := f.readHeader(in)
	if err == nil && check && h.line != "" {
		err = f.checkHeader(h, in)
	}
	return h, cmp.Or(err, in.Close())
}

// match makes the fields of the headers' names.
func (l *layout) match(headers []header, supplied []string) error {
	declared := make(map[string]tuple.Declaration, len(l.declared))
	for _, d := range l.declared {
		declared[d.Name] = d
	}
	var fields []string
	positions := map[string]int{}
	columns := make([][]string, len(headers))
	for i, h := range headers {
		var err error
		if columns[i], err = l.names(h); err != nil {
			return err
		}
		known, shared := len(fields), 0
		for _, name := range columns[i] {
			if _, found := positions[name]; found {
				shared++
			} else if !slices.Contains(supplied, name) {
				positions[name], fields = len(fields), append(fields, name)
			}
		}
		if i > 0 && !l.Union && (len(fields) > known || shared < known) {
			return differentColumns(h, headers[0], columns[i], fields[:known], fields[known:])
		}
	}
	for _, d := range l.declared {
		if _, found := positions[d.Name]; !found {
			return missingColumn(headers[0], d.Name, fields)
		}
	}
	l.declared = make([]tuple.Declaration, len(fields))
	for i, name := range fields {
		l.declared[i] = cmp.Or(declared[name], tuple.Declare(name, tuple.String))
	}
	for i, h := range headers {
		s := shape{width: len(columns[i]), columns: slices.Repeat([]int{-1}, len(fields))}
		for column, name := range columns[i] {
			if field, found := positions[name]; found {
				s.columns[field] = column
			}
		}
		l.shapes[h.line] = s
	}
	return nil
}

func differentColumns(h, first header, names, known, added []string) error {
	const remedy = "set union: true to read both, with null for what is absent"
	if len(added) > 0 {
		return fmt.Errorf("%s: the header has a column %q, which %s lacks: %s", h.place, added[0], first.place.File, remedy)
	}
	lacking := slices.IndexFunc(known, func(name string) bool { return !slices.Contains(names, name) })
	return fmt.Errorf("%s: the header lacks the column %q, which %s has: %s", h.place, known[lacking], first.place.File, remedy)
}
