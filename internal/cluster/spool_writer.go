package cluster

import (
	"context"
	"fmt"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// spoolFileSize is where a spool's next file begins. A later task reads whole files.
const spoolFileSize = 64 << 20

// spoolWriter writes one attempt's files of a spool, from one goroutine at a time. It is its own tap.Writer.
type spoolWriter struct {
	*spool
	ctx    context.Context
	name   string
	format scheme.Format
	// fileSize is the least size of a file, but for the last.
	fileSize int64

	encoder scheme.Encoder
	batch   tuple.Batch
	extra   []*tuple.Column
	faults  tuple.Faults

	file    store.Writer
	blocks  []scheme.PlacedBlock
	size    int64
	written int64
	files   []store.Info
}

func (s *spool) newWriter(ctx context.Context, name string, fileSize int64) (*spoolWriter, error) {
	format, err := s.scheme.Format(scheme.Target{Fields: s.stored, BlockSize: min(fileSize, 16<<20)})
	if err != nil {
		return nil, err
	}
	return &spoolWriter{
		spool: s, ctx: ctx, name: name, format: format, fileSize: fileSize,
		encoder: format.NewEncoder(), extra: tuple.NewColumns(s.stored[len(s.used):].Types()),
	}, nil
}

func (w *spoolWriter) NewWriter() (tap.Writer, error) { return w, nil }
func (w *spoolWriter) Full() bool                     { return w.encoder.Full() }
func (*spoolWriter) Seal() error                      { return nil }

func (w *spoolWriter) Write(b *tuple.Batch, _ *tuple.Faults) error {
	for _, c := range w.extra {
		c.Reset(b.Len)
		for row := range c.Bools {
			c.Bools[row] = true
		}
	}
	for row := 0; w.placed && row < b.Len; row++ {
		place := b.Locate(row)
		w.extra[0].Strings[row], w.extra[1].Ints[row] = place.File, place.Line
	}
	w.batch.Len, w.batch.Columns = b.Len, append(b.Pick(w.batch.Columns, w.used), w.extra...)
	if err := w.encoder.Encode(&w.batch, &w.faults); err != nil || w.faults.Len() == 0 {
		return err
	}
	return fmt.Errorf("the temporary scheme %s cannot hold a record, so choose another: %w", w.scheme, w.faults.All()[0].Err)
}

func (w *spoolWriter) Flush(context.Context) error {
	block, err := w.encoder.Cut()
	if err != nil || len(block.Data) == 0 {
		return err
	}
	if w.file == nil {
		if err := w.begin(); err != nil {
			return w.explain(err)
		}
	}
	if block.Index != nil {
		w.blocks = append(w.blocks, scheme.PlacedBlock{Offset: w.size, Index: block.Index})
	}
	// Small files grow with their number, so that there are never very many.
	if err = w.put(block.Data); err == nil && w.size >= min(max(w.fileSize, w.written/2), spoolFileSize) {
		err = w.end()
	}
	return w.explain(err)
}

func (w *spoolWriter) begin() error {
	to, err := w.folder.Store(w.ctx)
	if err != nil {
		return err
	}
	file, err := to.Create(w.ctx, fmt.Sprintf("%s/%s-%d", w.folder.Path, w.name, len(w.files)), "")
	if err != nil {
		return err
	}
	w.file = file
	return w.put(w.format.Header())
}

func (w *spoolWriter) put(data []byte) error {
	_, err := w.file.Write(data)
	w.size += int64(len(data))
	return err
}

func (w *spoolWriter) end() error {
	footer, err := w.format.Footer(w.blocks)
	if err == nil {
		err = w.put(footer)
	}
	if err != nil {
		return err
	}
	info, err := w.file.Finish()
	w.file, w.blocks, w.size, w.written, w.files = nil, nil, 0, w.written+w.size, append(w.files, info)
	return err
}

// finish follows the last flush, and returns the files.
func (w *spoolWriter) finish() (files []store.Info, err error) {
	if w.file != nil {
		err = w.explain(w.end())
	}
	return w.files, err
}

// abandon does nothing after finish.
func (w *spoolWriter) abandon() {
	if w.file != nil {
		w.file.Abandon()
		w.file = nil
	}
}

func (w *spoolWriter) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write a temporary file in %s: %w", w.folder, err)
}
