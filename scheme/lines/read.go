package lines

import (
	"sync"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

type layout struct {
	fields   tuple.Fields
	settings textio.Settings
}

func (l layout) Fields() tuple.Fields { return l.fields }

func (l layout) NewScan(request scheme.Request) (scheme.Scan, error) {
	readers := sync.Pool{New: func() any {
		r := &reader{}
		r.emitter = textio.NewEmitter(l.fields, request, r)
		return r
	}}
	read := func(chunk *textio.Chunk, out scheme.Receiver) error {
		r := readers.Get().(*reader)
		defer readers.Put(r)
		return r.read(chunk, out)
	}
	return l.settings.NewScan(request.SplitSize, func(in *textio.Input) (textio.ReadChunk, error) {
		return read, in.DetectNewline()
	}), nil
}

// reader is one worker's state.
type reader struct {
	emitter *textio.Emitter
	index   textio.LineIndex
	starts  []int32 // from the batch's first line on
}

func (r *reader) Span(row int) (start, next int) { return int(r.starts[row]), int(r.starts[row+1]) }

func (r *reader) read(chunk *textio.Chunk, out scheme.Receiver) error {
	batch := r.emitter.Batch
	for r.starts = r.index.Starts(chunk); len(r.starts) > 1; r.starts = r.starts[batch.Len:] {
		batch.Reset(min(r.emitter.Rows, len(r.starts)-1))
		for _, column := range batch.Columns {
			switch {
			case column == nil:
			case column.Type == tuple.String:
				cutLines(column.Strings, chunk.Text, r.starts)
			default:
				for row := range column.Ints {
					column.Ints[row] = chunk.Offset + int64(r.starts[row])
				}
			}
		}
		if err := r.emitter.Emit(chunk, out); err != nil {
			return err
		}
	}
	return nil
}

func cutLines(dst []string, text string, starts []int32) {
	start, nexts := starts[0], starts[1:][:len(dst)]
	for row, next := range nexts {
		end := next - 1
		if end > start && textio.ByteAt(text, int(end-1)) == '\r' {
			end--
		}
		dst[row], start = textio.Cut(text, start, end), next
	}
}
