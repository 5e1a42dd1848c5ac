package tap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// portableInput is what every task is told of a fileInput.
type portableInput struct {
	// First is the file that gave the keys and chose the scheme.
	First    portableFile
	Supplied []string
	// Opened is false while the scheme has yet to learn the fields. Layout is empty if it is not portable.
	Opened bool
	Layout []byte
	// Own are the scheme's fields, and Fields have the tap's too.
	Own, Fields tuple.Fields
}

// portableFile is a file, or a piece of one, that a task can open with no listing.
type portableFile struct {
	Name   string
	Root   store.Location
	Info   store.Info
	Staged *store.Info
	Keys   []hive.Pair
	Own    bool
	Span   *span
	Piece  *scheme.Piece
}

// portable makes local paths absolute, as workers start in other folders.
func (f *file) portable() (portableFile, error) {
	p := portableFile{Name: f.name, Root: f.location.At(""), Info: f.Info, Keys: f.keys, Own: f.manifest != nil, Span: f.span}
	paths := []*string{&p.Info.Path}
	if f.staged != nil {
		p.Staged = new(*f.staged)
		paths = append(paths, &p.Staged.Path)
	}
	for _, path := range paths {
		absolute, err := p.Root.At(*path).Absolute()
		if err != nil {
			return p, err
		}
		*path = absolute.Path
	}
	return p, nil
}

func (p portableFile) file(ctx context.Context) (f *file, err error) {
	f = &file{entry: entry{Info: p.Info, staged: p.Staged}, name: p.Name, location: p.Root.At(p.Info.Path), keys: p.Keys, span: p.Span}
	if p.Own {
		f.manifest = &commit.Manifest{}
	}
	f.store, err = p.Root.Store(ctx)
	return f, err
}

func (in *fileInput) export(supplied []string) ([]byte, error) {
	first, err := in.listing.probed()[0].portable()
	p := portableInput{First: first, Supplied: supplied, Opened: in.layout != nil, Fields: in.fields}
	if p.Opened {
		p.Own = in.layout.Fields()
		if s, isPortable := in.listing.scheme.(scheme.Portable); isPortable {
			p.Layout = s.Export(in.layout)
		}
	}
	return pack.Bytes(p), err
}

// Resume implements [PortableSource].
func (t *FileTap) Resume(ctx context.Context, shared, part []byte) (Input, error) {
	in, _, err := t.resume(ctx, shared, part)
	if err != nil {
		return nil, err
	}
	in.stopFetching = prefetch(ctx, in.files)
	return in, nil
}

func (t *FileTap) resume(ctx context.Context, shared, part []byte) (*fileInput, portableInput, error) {
	p, err := pack.Value[portableInput](shared)
	if err != nil {
		return nil, p, err
	}
	in := &fileInput{listing: &fileListing{tap: t}, fields: p.Fields}
	if in.listing.scheme, err = t.schemeOf([]string{p.First.Name}); err != nil {
		return nil, p, err
	}
	if in.keys, _, err = keyFields(p.First.Keys, in.listing.scheme); err != nil {
		return nil, p, err
	}
	if err := in.addFiles(ctx, part); err != nil || !p.Opened {
		return in, p, err
	}
	in.layout, err = t.importLayout(ctx, in.listing.scheme, p)
	return in, p, err
}

func (in *fileInput) addFiles(ctx context.Context, part []byte) error {
	files, err := pack.Value[[]portableFile](part)
	if err != nil {
		return err
	}
	for _, portable := range files {
		f, err := portable.file(ctx)
		if err != nil {
			return err
		}
		described := in.listing.tap.forScheme(f)
		described.Piece = portable.Piece
		in.files, in.described = append(in.files, f), append(in.described, described)
	}
	if first := in.files[0]; first.staged == nil {
		return checkShared(first.location, first.name)
	}
	return nil
}

func (t *FileTap) importLayout(ctx context.Context, s scheme.Scheme, p portableInput) (scheme.Layout, error) {
	if portable, isPortable := s.(scheme.Portable); isPortable {
		return portable.Import(p.Layout)
	}
	first, err := p.First.file(ctx)
	if err != nil {
		return nil, err
	}
	layout, err := s.Open(ctx, scheme.Probe{Files: []scheme.File{t.forScheme(first)}, Supplied: p.Supplied, Workers: 1})
	if err == nil && !slices.Equal(layout.Fields(), p.Own) {
		err = fmt.Errorf("%s alone has the fields %s, but the source has %s: on a cluster, such a format must implement scheme.Portable", first.name, layout.Fields(), p.Own)
	}
	return layout, err
}

// checkShared explains a local path that the driver sees and this worker does not.
func checkShared(at store.Location, shown string) error {
	if at.Scheme != "" {
		return nil
	}
	if _, err := os.Stat(at.Path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	host, _ := os.Hostname()
	return fmt.Errorf("%s is gone, or the worker on %s cannot see it: a local path must lead to the same file on every machine, or else use hdfs:// or s3://", shown, host)
}

// Access implements [Remote].
func (t *FileTap) Access(ctx context.Context) (Access, error) {
	access := Access{Environment: map[string]string{}}
	for _, name := range t.paths {
		at, err := store.Parse(name)
		if err != nil {
			return access, err
		}
		if at.Scheme == "" || slices.Contains(access.Stores, at.At("")) {
			continue
		}
		environment, err := at.Environment(ctx)
		if err != nil {
			return access, fmt.Errorf("%s: %w", t, err)
		}
		maps.Copy(access.Environment, environment)
		access.Stores = append(access.Stores, at.At(""))
	}
	return access, nil
}
