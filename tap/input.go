package tap

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// fileInput has the scheme's fields, then those of key=value folders, and then the file's name.
type fileInput struct {
	listing *fileListing
	layout  scheme.Layout
	fields  tuple.Fields
	// files are those to read, and described is the same for the scheme.
	files     []*file
	described []scheme.File
	replays   []*replay
	// stopFetching is nil unless files are being fetched ahead.
	stopFetching func()

	keysMutex sync.Mutex
	keys      []*keyField
}

func (l *fileListing) Open(ctx context.Context) (Input, error) {
	in := &fileInput{listing: l, files: l.files}
	if err := in.probe(ctx); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *fileInput) Scheme() scheme.Scheme { return in.listing.scheme }

func (in *fileInput) probe(ctx context.Context) error {
	l, probed := in.listing, in.listing.probed()
	if err := checkKeys(probed); err != nil {
		return err
	}
	keys, supplied, err := keyFields(probed[0].keys, l.scheme)
	if err != nil {
		return err
	}
	in.keys, in.stopFetching = keys, prefetch(ctx, probed)
	for _, f := range probed {
		if f.Kind == store.Pipe {
			r := newReplay(f, l.query.Temp)
			defer r.settle()
			in.replays, in.described = append(in.replays, r), append(in.described, r.forScheme(l.tap.archiveOf(f.name)))
		} else {
			in.described = append(in.described, l.tap.forScheme(f))
		}
	}
	in.layout, err = in.openLayout(ctx, scheme.Probe{Files: in.described, Supplied: supplied.Names(), Workers: max(l.query.Workers, 1)})
	if err != nil {
		return err
	}
	l.found, in.fields = in.layout.Fields(), slices.Clone(in.layout.Fields())
	if m := probed[0].manifest; len(in.fields) == 0 && !slices.ContainsFunc(probed, func(f *file) bool { return f.manifest == nil }) {
		// Since weir writes every field, there are no records, from which a format such as JSON Lines would learn them.
		in.fields = slices.DeleteFunc(m.Written(), func(f tuple.Field) bool {
			return slices.Contains(m.Partition, f.Name) || supplied.Index(f.Name) >= 0
		})
		in.files = nil
	}
	in.fields = append(in.fields, supplied...)
	if name := l.tap.fileField; name != "" {
		if in.fields.Index(name) >= 0 {
			return fmt.Errorf("%s already has a field %q: give fileField another name", l, name)
		}
		in.fields = append(in.fields, tuple.Field{Name: name, Type: tuple.String})
	}
	if name, found := in.fields.Repeated(); found {
		return fmt.Errorf("%s: two folders give the field %q: start the path below one of them", probed[0].name, name)
	}
	return nil
}

func (in *fileInput) Fields() tuple.Fields { return in.fields }

func (in *fileInput) Splits(ctx context.Context, request scheme.Request) (scheme.Splits, error) {
	s := &fileSplits{ctx: ctx, input: in}
	if len(in.files) == 0 {
		return s, nil
	}
	own := len(in.layout.Fields())
	request.Used, s.used = request.Used[:own:own], request.Used[own:]
	request.Comparisons = slices.DeleteFunc(slices.Clone(request.Comparisons), func(c expr.Comparison) bool { return c.Field >= own })
	var err error
	s.scan, err = in.layout.NewScan(request)
	return s, err
}

// supplied returns a column of one row for each field that the tap supplies and that is used.
func (in *fileInput) supplied(f *file, used []bool) (values []*tuple.Column, bad error) {
	in.keysMutex.Lock()
	defer in.keysMutex.Unlock()
	values = make([]*tuple.Column, len(used))
	for i := range values {
		switch {
		case !used[i]:
		case i == len(in.keys):
			values[i] = &tuple.Column{Type: tuple.String, Strings: []string{f.name}}
		case bad == nil:
			values[i], bad = in.keys[i].value(f.keys)
		}
	}
	return values, bad
}

func (in *fileInput) Close() error {
	for _, r := range in.replays {
		r.close()
	}
	in.replays = nil
	if in.stopFetching != nil {
		in.stopFetching()
	}
	return nil
}
