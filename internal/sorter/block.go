package sorter

import (
	"encoding/binary"
	"sort"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/spill"
)

// A run's block is sorted rows and then marks, of two bytes each: where every rowsPerMark-th row starts, and where the
// last one does. They let a cut find its end without reading the rows before it.
const (
	rowsPerMark = 8
	markSize    = 2
	mostBlock   = 32 << 10
)

type run []spill.Block

// loadedBlock is a block from which some first rows may have been taken.
type loadedBlock struct {
	rows, marks []byte
	taken       int
}

func loadBlock(block spill.Block, buffer *[]byte) (loadedBlock, error) {
	data, err := block.Load(buffer)
	if err != nil {
		return loadedBlock{}, err
	}
	end := len(data) - markSize*(1+(int(block.Rows)+rowsPerMark-1)/rowsPerMark)
	return loadedBlock{rows: data[:end], marks: data[end:]}, nil
}

func (b *loadedBlock) markCount() int { return len(b.marks) / markSize }
func (b *loadedBlock) mark(i int) int { return int(binary.LittleEndian.Uint16(b.marks[markSize*i:])) }

func (b *loadedBlock) lastRow() []byte { return b.rows[b.mark(b.markCount()-1):] }

// takeWhile takes the first rows that meet a condition, which no row meets after one that does not.
func (b *loadedBlock) takeWhile(meets func(row []byte) bool) []byte {
	start := b.taken
	if start == len(b.rows) || !meets(b.rows[start:]) {
		return nil
	}
	beyond := sort.Search(b.markCount(), func(i int) bool { return b.mark(i) > start && !meets(b.rows[b.mark(i):]) })
	b.taken = max(start, b.mark(beyond-1))
	for b.taken < len(b.rows) && meets(b.rows[b.taken:]) {
		b.taken += rows.Size(b.rows[b.taken:])
	}
	return b.rows[start:b.taken]
}

// runWriter cuts sorted rows into blocks.
type runWriter struct {
	sorter        *Sorter
	store         *spill.Store
	blockSize     int
	staged, marks []byte
	count, last   int
	run           run
}

func (s *Sorter) newRunWriter(memory int64) runWriter {
	// A reader holds a block of every run, so small blocks let it merge more runs at once.
	return runWriter{sorter: s, store: s.stores.New(), blockSize: int(min(max(memory/1024, 256), mostBlock))}
}

func (w *runWriter) add(row []byte) error {
	if w.last = len(w.staged); w.count%rowsPerMark == 0 {
		w.markLast()
	}
	w.count++
	if w.staged = append(w.staged, row...); len(w.staged) < w.blockSize {
		return nil
	}
	return w.endBlock()
}

func (w *runWriter) markLast() { w.marks = binary.LittleEndian.AppendUint16(w.marks, uint16(w.last)) }

func (w *runWriter) endBlock() error {
	if w.count == 0 {
		return nil
	}
	w.markLast()
	w.staged = append(w.staged, w.marks...)
	block, err := w.store.Put(w.staged, w.count)
	w.run, w.staged, w.marks, w.count = append(w.run, block), w.staged[:0], w.marks[:0], 0
	return err
}

func (w *runWriter) endRun() error {
	if err := w.endBlock(); err != nil || len(w.run) == 0 {
		return err
	}
	w.sorter.mu.Lock()
	w.sorter.runs, w.run = append(w.sorter.runs, w.run), nil
	w.sorter.mu.Unlock()
	return w.store.Flush()
}
