package table

import (
	"sync"
	"time"
)

// Stamps are a run's write timestamps, in the database's unit. They follow the run's start, so that a task which
// outlives its run cannot undo a later one. Databases settle a tie cell by cell, which can blend two records that share
// a key. The driver avoids ties with a [Sequence]. Tasks share nothing, so they spread their stamps by content.
type Stamps struct {
	Start, Spread int64
	Unit          time.Duration
}

// NewStamps starts now.
func NewStamps(unit, spread time.Duration) Stamps {
	return Stamps{Start: time.Now().UnixNano()/int64(unit) + 1, Spread: int64(spread / unit), Unit: unit}
}

// Of returns a task's stamp for the record that has that hash.
func (s Stamps) Of(hash uint64) int64 { return s.Start + int64(hash%uint64(s.Spread)) }

// until returns the wait for the end of count stamps, which is no longer if the clock has been set back.
func (s Stamps) until(end, count int64) time.Duration {
	return min(time.Until(time.Unix(0, end*int64(s.Unit))), time.Duration(count+1)*s.Unit)
}

// Sequence hands out each stamp once, to all of a process's sinks in one kind of database.
type Sequence struct {
	mutex sync.Mutex
	next  int64
}

// Take returns the first of count stamps for a run. It waits until all are past, or they would win over later writes.
func (s *Sequence) Take(run Stamps, count int64) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	first := max(s.next, run.Start)
	s.next = first + count
	time.Sleep(run.until(s.next, count))
	return first
}
