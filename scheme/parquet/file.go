package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/parquet/internal/wire"
)

// file is an open Parquet file.
type file struct {
	wire.Source
	io.Closer
	name     string
	maxValue int
	metadata *format.FileMetaData
	root     *node
}

func openFile(ctx context.Context, input scheme.File, maxValue int) (*file, error) {
	f := &file{name: input.Name, maxValue: maxValue}
	content, size, err := randomAccess(ctx, input)
	if err != nil {
		return nil, f.explain(err)
	}
	f.Closer = content
	f.Source = wire.Source{File: content, Size: size, ReadSize: input.ReadSize, MaxPage: min(valuesInPage*maxValue, math.MaxInt32)}
	if err := f.readMetadata(); err != nil {
		content.Close()
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *file) readMetadata() (err error) {
	if f.metadata, err = wire.ReadFooter(f.File, f.Size); err != nil {
		return err
	}
	if f.root, err = parseSchema(f.metadata.Schema); err != nil {
		return err
	}
	for _, group := range f.metadata.RowGroups {
		if group.NumRows < 0 || len(group.Columns) != f.root.endLeaf {
			return wire.Damaged("a row group does not fit the schema")
		}
		for i := range group.Columns {
			switch chunk := &group.Columns[i]; {
			case chunk.FilePath != "":
				return errors.New("this is a summary of other Parquet files, with no records of its own: read those instead")
			case chunk.MetaData.NumValues < group.NumRows:
				return wire.Damaged("a column is shorter than its row group")
			}
		}
		for _, n := range f.root.children {
			if n.isFlat() && group.Columns[n.firstLeaf].MetaData.NumValues != group.NumRows {
				return wire.Damaged("a column is longer than its row group")
			}
		}
	}
	return nil
}

// explain names the file in an error, and says how to lift a limit.
func (f *file) explain(err error) error {
	switch {
	case errors.Is(err, wire.ErrValueTooLarge):
		return fmt.Errorf("%s: %w: raise maxRecord, which is %d bytes", f.name, err, f.maxValue)
	case errors.Is(err, wire.ErrPageTooLarge):
		return fmt.Errorf("%s: %w: raise maxRecord, since a page may take %d times its %d bytes", f.name, err, valuesInPage, f.maxValue)
	}
	return fmt.Errorf("%s: %w", f.name, err)
}

// randomAccess opens an input. Parquet is read from its end, so a pipe or archive is first copied to a temporary file.
func randomAccess(ctx context.Context, input scheme.File) (_ scheme.ReaderAtCloser, size int64, err error) {
	if input.Seek != nil {
		content, err := input.Seek(ctx)
		return content, input.Size, err
	}
	stream, err := input.Stream(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	copied, err := os.CreateTemp("", "weir-parquet-")
	if err != nil {
		return nil, 0, err
	}
	// Where an open file can lose its name, not even a kill leaves it behind.
	spool := spool{File: copied, named: os.Remove(copied.Name()) != nil}
	defer context.AfterFunc(ctx, func() { copied.Close() })()
	if size, err = io.Copy(copied, stream); err != nil {
		spool.Close()
		return nil, 0, cmp.Or(ctx.Err(), err)
	}
	return spool, size, nil
}

type spool struct {
	*os.File
	named bool
}

func (s spool) Close() error {
	if s.named {
		defer os.Remove(s.Name())
	}
	return s.File.Close()
}
