package cluster

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weir/weir/internal/direct"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/native"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// spool is how some records are kept in files of the scratch folder: those of a temporary tap, and those of a source,
// sink or trap that only the driver can reach.
type spool struct {
	folder store.Location
	scheme scheme.Scheme
	// width is the number of the records' fields, and used has the positions of those that are the first of stored.
	width  int
	used   []int
	stored tuple.Fields
	// placed is true if two more stored fields say where each record was first read.
	placed bool
}

func spoolOf(g *plan.Graph, of outlet, folder store.Location) *spool {
	s := &spool{folder: folder, scheme: native.Scheme()}
	if of.Element == 0 {
		s.width, s.used, s.stored = len(exec.TrapFields), exec.TrapFields.Positions(), exec.TrapFields
		return s
	}
	e := g.Element(of.Element)
	s.width, s.used = len(e.Fields), tuple.Marked(e.Used)
	switch operator := e.Operator.(type) {
	case plan.Temporary:
		s.scheme, s.stored = operator.Stored(e)
	case plan.Source:
		s.placed, s.stored = true, append(e.Fields.Pick(s.used), tuple.Field{Type: tuple.String}, tuple.Field{Type: tuple.Int})
	default:
		s.used, s.stored = e.Fields.Positions(), e.Fields
	}
	return s
}

// spooled is the input that some of a spool's files are.
type spooled struct {
	*spool
	files []store.Info
}

func (s spooled) Splits(ctx context.Context, request scheme.Request) (scheme.Splits, error) {
	if len(s.files) == 0 {
		return &chain{}, nil
	}
	from, err := s.folder.Store(ctx)
	if err != nil {
		return nil, err
	}
	layout, err := s.scheme.Open(ctx, scheme.Probe{Files: []scheme.File{s.describe(from, s.files[0])}, Workers: 1})
	if err != nil {
		return nil, err
	}
	if !slices.Equal(layout.Fields().Types(), s.stored.Types()) {
		return nil, fmt.Errorf("the temporary scheme %s reads %s back as %s", s.scheme, s.stored, layout.Fields())
	}
	scan, err := layout.NewScan(scheme.Request{Used: slices.Repeat([]bool{true}, len(s.stored)), BatchSize: request.BatchSize})
	return &unspooling{spool: s.spool, chain: chain{count: len(s.files), open: func(i int) (scheme.Splits, error) {
		return scan.Splits(ctx, s.describe(from, s.files[i]))
	}}}, err
}

func (s *spool) describe(from store.Store, file store.Info) scheme.File {
	return scheme.File{
		Name: s.folder.At(file.Path).String(), Size: file.Size, ReadSize: from.Traits().ReadSize, Own: true,
		Stream: func(ctx context.Context) (io.ReadCloser, error) { return from.Open(ctx, file) },
		Seek:   func(ctx context.Context) (scheme.ReaderAtCloser, error) { return from.Open(ctx, file) },
	}
}

// unspooling puts stored columns back in their places. It is the splits of a spool, and each of them in turn.
type unspooling struct {
	*spool
	chain
	split scheme.Split
	read  *tuple.Batch
	batch tuple.Batch
}

func (u *unspooling) Next(ctx context.Context) (_ scheme.Split, err error) {
	u.split, err = u.chain.Next(ctx)
	return u, err
}

func (u *unspooling) Read(ctx context.Context, out scheme.Receiver) error {
	u.batch.Columns = tuple.Resize(u.batch.Columns, u.width)
	if u.placed {
		u.batch.Origin = u
	}
	return u.split.Read(ctx, direct.Receiver(func(b *tuple.Batch) error {
		u.read, u.batch.Len = b, b.Len
		for i, position := range u.used {
			u.batch.Columns[position] = b.Columns[i]
		}
		return out.Batch(&u.batch)
	}))
}

func (u *unspooling) Locate(row int) tuple.Place {
	place := u.read.Columns[len(u.used):]
	return tuple.Place{File: strings.Clone(place[0].Strings[row]), Line: place[1].Ints[row]}
}
