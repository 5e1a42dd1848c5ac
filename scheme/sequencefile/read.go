package sequencefile

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed"
	"github.com/weir/weir/tuple"
)

// splitReader is one worker's memory for reading splits.
type splitReader struct {
	records records
	emitter *typed.Emitter
}

func newSplitReader(s *scan) *splitReader {
	r := &splitReader{emitter: typed.NewEmitter(s.fields, s.Used)}
	for i, origin := range s.origins {
		r.records.used[origin.part] = s.Used == nil || s.Used[i]
	}
	return r
}

func (s *split) Read(ctx context.Context, out scheme.Receiver) error {
	r := s.scan.readers.Get().(*splitReader)
	defer s.scan.readers.Put(r)
	found, err := s.seek(&r.records)
	if found {
		err = r.start(s.decoders)
	}
	origin := &position{split: s}
	for found && err == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		var n int
		if n, err = r.fill(s.decoders, s.scan.BatchSize); n == 0 {
			break
		}
		if err := r.emitter.Emit(out, n, origin); err != nil {
			return err
		}
		origin.inSplit += int64(n)
	}
	if err != nil && err != io.EOF {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

func (r *splitReader) start(decoders []decoder) (err error) {
	r.emitter.Reset()
	for i, d := range decoders {
		if !r.records.used[d.part] {
			continue
		}
		if c := r.emitter.Columns[i]; c == nil || c.Type != d.stored {
			r.emitter.Columns[i] = tuple.NewColumn(d.stored)
		}
		if d.declared != nil {
			if r.emitter.Casters[i], err = typed.NewCaster(d.stored, *d.declared); err != nil {
				return err
			}
		}
	}
	return nil
}

// fill gives the emitter up to most records. It also returns any error that came after them.
func (r *splitReader) fill(decoders []decoder, most int) (n int, err error) {
	r.records.release()
	batch := tuple.Batch{Columns: r.emitter.Columns}
	batch.Reset(most)
	for n == 0 || n < most && !r.records.mustRelease() {
		var parts [2][]byte
		if parts, err = r.records.next(); err != nil {
			break
		}
		for i, c := range batch.Columns {
			if c != nil {
				r.decode(&decoders[i], parts[decoders[i].part], i, n)
			}
		}
		n++
	}
	for _, c := range batch.Columns {
		if c != nil {
			c.SetLen(n)
		}
	}
	return n, err
}

func (r *splitReader) decode(d *decoder, serialised []byte, field, row int) {
	switch c := r.emitter.Columns[field]; {
	case !d.decode(serialised, c, row):
		r.emitter.Reject(field, row, hex.EncodeToString(serialised), "(in hex) is not a "+d.name())
		c.SetNull(row)
	case d.writable == textWritable && d.stored == tuple.String && !utf8.ValidString(c.Strings[row]):
		r.emitter.Reject(field, row, c.Strings[row], "is not valid UTF-8: declare the field as bytes to keep it")
		c.SetNull(row)
	}
}
