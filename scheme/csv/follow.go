package csv

import (
	"context"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

func (f *format) Cut(ctx context.Context, file scheme.File, from scheme.Position, final bool) (scheme.Cut, error) {
	return f.settings.Cut(ctx, file, from, final, func(in *textio.Input) error {
		_, err := f.readHeader(in)
		return err
	})
}

func (f *format) Continuing(earlier tuple.Fields) scheme.Scheme {
	continued := *f
	continued.earlier = earlier
	return &continued
}

// followEarlier puts the fields in the order that earlier files had them. A union, or files with no header yet,
// also keep those that they lack.
func (l *layout) followEarlier() {
	if len(l.earlier) == 0 {
		return
	}
	var ordered []tuple.Declaration
	var was []int
	found := l.Fields()
	for _, f := range l.earlier {
		if at := found.Index(f.Name); at >= 0 {
			ordered, was = append(ordered, l.declared[at]), append(was, at)
		} else if l.Union || len(l.shapes) == 0 {
			ordered, was = append(ordered, tuple.Declare(f.Name, f.Type)), append(was, -1)
		}
	}
	for at, d := range l.declared {
		if !slices.Contains(was, at) {
			ordered, was = append(ordered, d), append(was, at)
		}
	}
	l.declared = ordered
	for line, s := range l.shapes {
		columns := slices.Clone(was)
		for field, at := range was {
			if at >= 0 {
				columns[field] = s.columns[at]
			}
		}
		l.shapes[line] = shape{width: s.width, columns: columns}
	}
}
