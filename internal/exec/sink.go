package exec

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// mostAhead is how many records a full writer takes before its turn, so that workers encode side by side.
const mostAhead = 1 << 18

type sinkWriter struct {
	w       *worker
	element *element
	writer  tap.Writer
	ordered bool
	ahead   int
	faults  tuple.Faults
}

func newSinkWriter(w *worker, e *element, sink plan.Sink) (operator, error) {
	writer, err := w.run.job.sink(sink.Index).NewWriter()
	if err != nil {
		return nil, err
	}
	s := &sinkWriter{w: w, element: e, writer: writer, ordered: w.ordered[e.ID]}
	if s.ordered {
		w.inTurn = append(w.inTurn, s)
	} else {
		w.onFinish(func() error { return w.flush(writer) })
	}
	return s.push, nil
}

func (s *sinkWriter) push(b *tuple.Batch) error {
	s.element.seen.Add(int64(b.Len))
	s.faults.Reset()
	if err := s.writer.Write(b, &s.faults); err != nil {
		return err
	}
	if err := s.w.rejectInput(s.element, 0, b, &s.faults); err != nil {
		return err
	}
	if !s.writer.Full() {
		s.ahead = 0
		return nil
	}
	if s.ordered && !s.w.turns.has(s.w.split) {
		if s.ahead += b.Len; s.ahead < mostAhead {
			return nil
		}
		if err := s.w.turns.wait(s.w.split); err != nil {
			return err
		}
	}
	return s.w.flush(s.writer)
}

func (w *worker) flush(writer tap.Writer) error {
	if err := writer.Seal(); err != nil {
		return err
	}
	return writer.Flush(w.ctx)
}
