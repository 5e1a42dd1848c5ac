package jvm

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/wire"
)

// opening is the number of the call that opens a session. Jobs have the next ones.
const opening = 0

type session struct {
	*process
	slots  int
	shared string

	writing sync.Mutex

	mu    sync.Mutex
	last  int
	calls map[int]*call

	// broken is closed once nothing more will come from the JVM, and reason then says why.
	broken chan struct{}
	reason error
	close  func() error
}

// call is a request that waits for its answers.
type call struct {
	answers chan answer
	over    chan struct{}
}

type answer struct {
	kind   wire.Kind
	fields wire.Fields
}

func open(ctx context.Context, settings engine.Settings, launch launcher) (engine.Session, error) {
	p, err := start(ctx, settings, launch)
	if err != nil {
		return nil, err
	}
	s := &session{process: p, last: opening - 1, calls: map[int]*call{}, broken: make(chan struct{})}
	s.close = sync.OnceValue(func() error { return p.stop() })
	number, c := s.newCall()
	go s.listen()

	// If a write fails, so will the next read.
	_, _ = io.WriteString(p.conn, wire.Greeting)
	_ = s.send(wire.Open, encodeSettings(settings, p.folder))
	select {
	case a := <-c.answers:
		if a.kind == wire.Ready {
			s.slots, s.shared = a.fields.Int(), a.fields.Text()
		} else {
			err = decodeFailed(&a.fields)
		}
	case <-s.broken:
		err = s.reason
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	s.endCall(number)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *session) Slots() int           { return s.slots }
func (s *session) SharedFolder() string { return s.shared }
func (s *session) Close() error         { return s.close() }

func (s *session) Run(ctx context.Context, job engine.Job) (engine.Reports, error) {
	if err := cmp.Or(job.Check(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	number, c := s.newCall()
	defer s.endCall(number)
	if err := s.send(wire.Run, encodeJob(number, job)); err != nil {
		return nil, err
	}
	t := newTally(job)
	cancelled := ctx.Done()
	var impatient <-chan time.Time
	for {
		select {
		case a := <-c.answers:
			if over, err := t.take(a); err != nil {
				return nil, cmp.Or(context.Cause(ctx), err)
			} else if over {
				return t.reports, nil
			}
		case <-cancelled:
			// The answer comes once the cluster has been told.
			_ = s.send(wire.Kill, wire.Body{}.Int(number))
			cancelled, impatient = nil, time.After(patience)
		case <-impatient:
			return nil, context.Cause(ctx)
		case <-s.broken:
			return nil, cmp.Or(context.Cause(ctx), s.reason)
		}
	}
}

func (s *session) newCall() (int, *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last++
	s.calls[s.last] = &call{answers: make(chan answer), over: make(chan struct{})}
	return s.last, s.calls[s.last]
}

func (s *session) endCall(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.calls[number].over)
	delete(s.calls, number)
}

func (s *session) send(kind wire.Kind, body wire.Body) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return wire.Write(s.conn, kind, nil, body)
}

// listen hands each answer to its call.
func (s *session) listen() {
	defer close(s.broken)
	in := bufio.NewReader(s.conn)
	err := wire.ReadGreeting(in)
	for err == nil {
		var a answer
		if a.kind, a.fields.Rest, err = wire.Read(in, nil); err != nil {
			break
		}
		s.mu.Lock()
		c := s.calls[a.fields.Int()]
		s.mu.Unlock()
		if c != nil {
			select {
			case c.answers <- a:
			case <-c.over:
			}
		}
	}
	s.conn.Close()
	select {
	case <-s.exited:
		s.reason = s.ended()
	case <-time.After(patience):
		s.reason = err
	}
}
