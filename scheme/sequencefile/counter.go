package sequencefile

import (
	"io"
	"sync"

	"github.com/weir/weir/tuple"
)

// recordCounter remembers how many records come before some of a file's sync marks.
type recordCounter struct {
	sync.Mutex
	before map[int64]int64
}

// recordsBefore counts the records before the sync mark at an offset, from the nearest one that is known.
// Only bad records need their number, so only they pay for it.
func (f *file) recordsBefore(offset int64) (count int64, known bool) {
	if offset == f.first {
		return 0, true
	}
	f.counter.Lock()
	defer f.counter.Unlock()
	from := f.first
	for at, before := range f.counter.before {
		if at > from && at <= offset {
			from, count = at, before
		}
	}
	r := records{input: f.inputAt(nil, from, offset), header: f.header, end: offset, maxRecord: f.scan.maxRecord}
	for {
		if _, err := r.next(); err == io.EOF {
			break
		} else if err != nil {
			return 0, false
		}
		count++
		r.release()
	}
	if f.counter.before == nil {
		f.counter.before = map[int64]int64{}
	}
	f.counter.before[offset] = count
	return count, true
}

// position numbers a batch's records within their file.
type position struct {
	split *split
	// inSplit is how many of the split's records come before the batch.
	inSplit int64

	counted, known bool
	beforeSplit    int64
}

func (p *position) Locate(row int) tuple.Place {
	if !p.counted {
		p.beforeSplit, p.known = p.split.recordsBefore(p.split.start)
		p.counted = true
	}
	if !p.known {
		return tuple.Place{File: p.split.Name}
	}
	return tuple.Place{File: p.split.Name, Line: p.beforeSplit + p.inSplit + int64(row) + 1}
}
