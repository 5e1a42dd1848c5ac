package tap

import (
	"context"
	"fmt"
	"io"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

// portableOutput says where attempts write. Those of a folder write part files, which the commit moves into place.
// The others write fragments, with no header or footer, which the driver joins.
type portableOutput struct {
	Folder store.Location
	// Prefix starts the names of the files. A file of that name shows that the folder is the driver's.
	Prefix    string
	Fragments bool
}

// receipt lists what one attempt wrote.
type receipt struct {
	// Files have only their partition's folder as their Name.
	Files []commit.File
	// Fragment has no Path if there is none. Length is its size before it was packed.
	Root     store.Location
	Fragment store.Info
	Length   int64
	Blocks   []scheme.PlacedBlock
}

func exportTo(ctx context.Context, folder store.Location, fragments bool) ([]byte, error) {
	p := portableOutput{Folder: folder, Prefix: commit.NewRun(), Fragments: fragments}
	s, err := folder.Store(ctx)
	if err == nil && folder.Scheme == "" {
		err = store.WriteFile(ctx, s, folder.Path+"/"+p.Prefix, nil)
	}
	return pack.Bytes(p), err
}

func (o *stagedOutput) WorkFolder() store.Location { return o.Location.At(o.Work()) }

func (o *stagedOutput) Export(ctx context.Context, scratch store.Location) ([]byte, error) {
	if o.Folder {
		return exportTo(ctx, o.WorkFolder(), false)
	}
	return exportTo(ctx, scratch, true)
}

func (streamOutput) Export(ctx context.Context, scratch store.Location) ([]byte, error) {
	return exportTo(ctx, scratch, true)
}

func (e *encoding) Adopt(ctx context.Context, receipts [][]byte) error {
	for _, encoded := range receipts {
		r, err := pack.Value[receipt](encoded)
		if err == nil {
			err = e.parts.adopt(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parts) adopt(ctx context.Context, r receipt) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(r.Files) > 0 && p.current != nil {
		p.end()
	}
	for _, f := range r.Files {
		f.Name += p.name(len(p.files))
		p.files = append(p.files, &f)
	}
	if r.Fragment.Path == "" {
		return p.err
	}
	if p.begin(""); p.err == nil {
		p.fail(p.appendFragment(ctx, r))
	}
	return p.err
}

func (p *parts) appendFragment(ctx context.Context, r receipt) error {
	s, err := r.Root.Store(ctx)
	if err != nil {
		return err
	}
	from, err := s.Open(ctx, r.Fragment)
	if err != nil {
		return err
	}
	defer from.Close()
	to := p.current
	if _, err := io.CopyN(to.Writer, from, r.Fragment.Size); err != nil {
		return err
	}
	for _, b := range r.Blocks {
		to.blocks = append(to.blocks, scheme.PlacedBlock{Offset: to.length + b.Offset, Index: b.Index})
	}
	to.size, to.length, p.records = to.size+r.Fragment.Size, to.length+r.Length, p.records+r.Fragment.Size
	return ctx.Err()
}

type fileAttempt struct {
	*encoding
	portableOutput
	id string
}

// Attempt implements [PortableSink].
func (t *FileTap) Attempt(ctx context.Context, exported []byte, staging Staging, id string) (Attempt, error) {
	p, err := pack.Value[portableOutput](exported)
	if err != nil {
		return nil, err
	}
	e, err := t.newEncoding(staging)
	if err != nil {
		return nil, err
	}
	s, err := p.Folder.Store(ctx)
	if err != nil {
		return nil, err
	}
	a := &fileAttempt{encoding: e, portableOutput: p, id: id}
	e.parts.create = func(n int) (store.Writer, error) { return s.Create(ctx, p.Folder.Path+"/"+a.staged(n), "") }
	e.parts.finishing.SetLimit(s.Traits().Parallel)
	if p.Fragments {
		e.parts.format = headless{e.parts.format}
	} else {
		e.parts.name = func(int) string { return "" }
	}
	return a, checkShared(p.Folder.At(p.Folder.Path+"/"+p.Prefix), p.Folder.String())
}

type headless struct{ scheme.Format }

func (headless) Header() []byte { return nil }

func (a *fileAttempt) staged(n int) string { return fmt.Sprintf("%s-%s-%d", a.Prefix, a.id, n) }
func (a *fileAttempt) Abandon()            { a.parts.abandon() }

func (a *fileAttempt) Finish(context.Context) ([]byte, error) {
	r, err := receipt{Root: a.Folder.At("")}, a.parts.err
	if !a.Fragments {
		r.Files, err = a.parts.finish(false)
		for n := range r.Files {
			r.Files[n].Staged = a.staged(n)
		}
	} else if fragment := a.parts.current; fragment != nil && err == nil {
		a.parts.current, r.Length, r.Blocks = nil, fragment.length, fragment.blocks
		r.Fragment, err = fragment.Finish()
		a.parts.fail(err)
		err = a.parts.err
	}
	return pack.Bytes(r), err
}
