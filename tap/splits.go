package tap

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// fileSplits gives each worker a file of its own while there are enough, so that archives are unpacked side by side
// and small files are opened side by side. The last files are shared. No more are open than there are workers.
type fileSplits struct {
	// ctx covers files that outlast the call that opened them.
	ctx   context.Context
	input *fileInput
	scan  scheme.Scan
	// used is for the fields that the tap supplies.
	used      []bool
	receivers sync.Pool

	mutex    sync.Mutex
	next     int
	open     []*openFile
	closeErr error
}

// openFile is a file whose splits are being handed out or read.
type openFile struct {
	number int
	opened sync.Once
	splits scheme.Splits
	err    error
	// values are the supplied fields. If one of them is bad, so is every record.
	values []*tuple.Column
	bad    error

	// These two are guarded by the mutex of fileSplits.
	workers int
	drained bool
}

func (s *fileSplits) Next(ctx context.Context) (scheme.Split, error) {
	for f := s.join(); f != nil; f = s.join() {
		f.opened.Do(func() {
			f.splits, f.err = s.scan.Splits(s.ctx, s.input.described[f.number])
			if len(s.used) > 0 {
				f.values, f.bad = s.input.supplied(s.input.files[f.number], s.used)
			}
		})
		err := f.err
		if err == nil {
			var split scheme.Split
			if split, err = f.splits.Next(ctx); err == nil {
				return &fileSplit{Split: split, all: s, file: f}, nil
			}
		}
		if s.leave(f, err == io.EOF); err != io.EOF {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// join picks the file for a worker's next split, or nil if none is left.
func (s *fileSplits) join() *openFile {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var best *openFile
	for _, f := range s.open {
		if !f.drained && (best == nil || f.workers < best.workers) {
			best = f
		}
	}
	if (best == nil || best.workers > 0) && s.next < len(s.input.files) {
		best = &openFile{number: s.next}
		s.next, s.open = s.next+1, append(s.open, best)
	}
	if best != nil {
		best.workers++
	}
	return best
}

// leave closes the file if the worker was the last that needed it.
func (s *fileSplits) leave(f *openFile, drained bool) {
	s.mutex.Lock()
	f.workers, f.drained = f.workers-1, f.drained || drained
	last := f.drained && f.workers == 0
	if last {
		s.open = slices.DeleteFunc(s.open, func(other *openFile) bool { return other == f })
	}
	s.mutex.Unlock()
	if last {
		s.close(f)
	}
}

func (s *fileSplits) close(f *openFile) {
	if f.err != nil {
		return
	}
	if err := f.splits.Close(); err != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.closeErr = errors.Join(s.closeErr, err)
	}
}

func (s *fileSplits) Close() error {
	for _, f := range s.open {
		s.close(f)
	}
	s.open = nil
	return s.closeErr
}

type fileSplit struct {
	scheme.Split
	all  *fileSplits
	file *openFile
}

func (s *fileSplit) Read(ctx context.Context, out scheme.Receiver) error {
	defer s.all.leave(s.file, false)
	if len(s.all.used) == 0 {
		return s.Split.Read(ctx, out)
	}
	r, _ := s.all.receivers.Get().(*supplier)
	if r == nil {
		r = &supplier{repeated: make([]tuple.Column, len(s.all.used))}
	}
	defer s.all.receivers.Put(r)
	if r.Receiver = out; r.file != s.file {
		r.file, r.rows = s.file, 0
	}
	return s.Split.Read(ctx, r)
}

// supplier adds the fields that the tap supplies to each batch.
type supplier struct {
	scheme.Receiver
	file *openFile
	// repeated has the file's values in at least that many rows.
	repeated []tuple.Column
	rows     int
	zeros    []int32
	columns  []tuple.Column
	batch    tuple.Batch
}

func (r *supplier) Batch(b *tuple.Batch) error {
	if r.file.bad != nil {
		return r.rejectAll(b)
	}
	if b.Len > r.rows {
		r.rows, r.zeros = b.Len, tuple.Resize(r.zeros, b.Len)
		for i, value := range r.file.values {
			if value != nil {
				r.repeated[i].Type = value.Type
				r.repeated[i].Gather(value, r.zeros)
			}
		}
	}
	r.batch = tuple.Batch{Len: b.Len, Origin: b.Origin, Columns: append(r.batch.Columns[:0], b.Columns...)}
	r.columns = tuple.Resize(r.columns, len(r.repeated))
	for i, value := range r.file.values {
		var column *tuple.Column
		if value != nil {
			r.columns[i] = r.repeated[i].Slice(0, b.Len)
			column = &r.columns[i]
		}
		r.batch.Columns = append(r.batch.Columns, column)
	}
	return r.Receiver.Batch(&r.batch)
}

// rejectAll gives the values in use, with tabs between them, in place of the raw text that the scheme has dropped.
func (r *supplier) rejectAll(b *tuple.Batch) error {
	var raw []byte
	for row := range b.Len {
		raw = raw[:0]
		for _, c := range b.Columns {
			if c == nil {
				continue
			}
			if !c.IsNull(row) {
				raw = text.Append(raw, c, row)
			}
			raw = append(raw, '\t')
		}
		if err := r.Reject(b.Locate(row), tuple.View(raw[:max(len(raw)-1, 0)]), r.file.bad); err != nil {
			return err
		}
	}
	return nil
}
