package jsonl

import (
	"context"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

func (f *format) Cut(ctx context.Context, file scheme.File, from scheme.Position, final bool) (scheme.Cut, error) {
	return f.settings.Cut(ctx, file, from, final, (*textio.Input).DetectNewline)
}

func (f *format) Continuing(earlier tuple.Fields) scheme.Scheme {
	continued := *f
	continued.earlier = earlier
	return &continued
}

// earlierKeys stands for records that had those fields, and came before all of the files.
func earlierKeys(fields tuple.Fields) *surveyor {
	s := &surveyor{}
	for i, f := range fields {
		k := key{name: f.Name, seen: true, offset: int64(i - len(fields)), excluded: asAny}
		if at := slices.Index(inferable[:], f.Type); at >= 0 {
			k.excluded &^= 1 << at
		}
		if f.Type == tuple.Int {
			k.excluded &^= asFloat
		}
		s.keys = append(s.keys, k)
	}
	return s
}
