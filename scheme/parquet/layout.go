package parquet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed"
	"github.com/weir/weir/tuple"
)

// layout is the fields of a set of files.
type layout struct {
	scheme   parquetScheme
	supplied []string
	fields   tuple.Fields
	position map[string]int
	// first is the first file, and typedBy the one that gave each field its type, or "" if none has.
	first   string
	typedBy []string
}

func (l *layout) Fields() tuple.Fields { return l.fields }

// Open reads the first file's footer. It goes on to others for a union, or while a field has been only null.
func (s parquetScheme) Open(ctx context.Context, probe scheme.Probe) (scheme.Layout, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	l := &layout{scheme: s, supplied: probe.Supplied, position: map[string]int{}, first: probe.Files[0].Name}
	for files, n := probe.Files, 1; len(files) > 0; files, n = files[n:], min(4*max(probe.Workers, 1), len(files)-n) {
		if err := l.learn(ctx, files[:n], probe.Workers); err != nil {
			return nil, err
		}
		if !s.Union && !slices.Contains(l.typedBy, "") {
			break
		}
	}
	for _, d := range s.Fields {
		if _, found := l.position[d.Name]; !found && !slices.Contains(l.supplied, d.Name) {
			return nil, fmt.Errorf("%s: %w", l.first, suggest.Unknown("column", d.Name, l.fields.Names()))
		}
	}
	return l, nil
}

// learn reads some footers side by side, and adds their fields in order.
func (l *layout) learn(ctx context.Context, inputs []scheme.File, workers int) error {
	columns, errs := make([][]*column, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	group.SetLimit(max(workers, 1))
	for i, input := range inputs {
		group.Go(func() error {
			var f *file
			if f, columns[i], errs[i] = l.open(ctx, input); f != nil {
				f.Close()
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs, so that the first file's is the one reported.
	for i, input := range inputs {
		if errs[i] != nil {
			return errs[i]
		}
		l.add(input.Name, columns[i])
		if _, err := l.match(columns[i]); err != nil {
			return fmt.Errorf("%s: %w", input.Name, err)
		}
	}
	return nil
}

func (l *layout) add(fileName string, columns []*column) {
	for _, c := range columns {
		at, known := l.position[c.Name]
		if !known {
			if !l.scheme.Union && fileName != l.first {
				continue
			}
			at, l.position[c.Name] = len(l.fields), len(l.fields)
			l.fields, l.typedBy = append(l.fields, c.field()), append(l.typedBy, "")
		}
		if l.typedBy[at] == "" && (c.declared != nil || !c.isUntyped()) {
			l.fields[at], l.typedBy[at] = c.field(), fileName
		}
	}
}

// open returns a file and its columns, without those that the tap supplies.
func (l *layout) open(ctx context.Context, input scheme.File) (*file, []*column, error) {
	f, err := openFile(ctx, input, l.scheme.maxValue())
	if err != nil {
		return nil, nil, err
	}
	columns, err := l.columnsOf(f.root)
	if err != nil {
		f.Close()
		return nil, nil, f.explain(err)
	}
	return f, columns, nil
}

func (l *layout) columnsOf(root *node) (columns []*column, err error) {
	var fields tuple.Fields
	for _, n := range root.children {
		c, err := newColumn(n, l.declarationOf(n.Name, root))
		if err != nil {
			return nil, err
		}
		if slices.Contains(l.supplied, c.Name) {
			continue
		}
		if c.isCast() && !c.isUntyped() {
			if _, err := typed.NewCaster(c.Type, *c.declared); err != nil {
				return nil, err
			}
		}
		columns, fields = append(columns, c), append(fields, c.Field)
	}
	if name, found := fields.Repeated(); found {
		return nil, fmt.Errorf("two columns are named %q: rename one of them", name)
	}
	return columns, nil
}

// declarationOf finds a column's declaration. Case and blanks are ignored, unless a column has the very name declared.
func (l *layout) declarationOf(name string, root *node) (found *tuple.Declaration) {
	for i, d := range l.scheme.Fields {
		if d.Name == name {
			return &l.scheme.Fields[i]
		}
		if strings.EqualFold(strings.TrimSpace(d.Name), strings.TrimSpace(name)) && root.child(d.Name) == nil {
			found = &l.scheme.Fields[i]
		}
	}
	return found
}

// match returns a file's column for each field, or nil where the field is null throughout the file.
func (l *layout) match(columns []*column) ([]*column, error) {
	const advice = "set union: true to read an absent column as null"
	matched := make([]*column, len(l.fields))
	for _, c := range columns {
		at, known := l.position[c.Name]
		if !known {
			return nil, fmt.Errorf("it has the column %q, which %s lacks: %s", c.Name, l.first, advice)
		}
		if want := l.fields[at].Type; c.field().Type != want && !c.isUntyped() {
			return nil, fmt.Errorf("the column %q is %s here but %s in %s: declare one type for it in fields", c.Name, c.Type, want, l.typedBy[at])
		}
		matched[at] = c
	}
	for at, c := range matched {
		if c == nil && !l.scheme.Union {
			return nil, fmt.Errorf("it lacks the column %q, which %s has: %s", l.fields[at].Name, l.first, advice)
		}
		if c != nil && c.isUntyped() {
			matched[at] = nil
		}
	}
	return matched, nil
}
