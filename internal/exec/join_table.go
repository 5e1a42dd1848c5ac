package exec

import (
	"sync/atomic"
	"unsafe"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/tuple"
)

// joinTable holds some of a join's right side. Each key's state is the first of a chain of entries.
//
// An entry is a position in words. That word holds twice the next entry, or 0, plus 1 once the entry has had a
// partner; its row follows. Entry 0 is a row of nulls.
type joinTable struct {
	of    *join
	keys  *hashtable.Keys
	table *hashtable.Table
	words []uint64
	// keysOnly is true if all that matters is whether a key is there.
	keysOnly bool
	reader   *spill.Reader
	at       []uint32
}

func newJoinTable(j *join, seed hashtable.Seed) *joinTable {
	return &joinTable{
		of: j, keys: j.layout.NewKeys(seed), table: hashtable.New(j.layout, 1),
		keysOnly: !j.planned.Kind.GivesPairs() && j.planned.Condition == nil,
		reader:   spill.NewReader(j.sides[right].shape, tuple.BatchSize),
	}
}

func (t *joinTable) free() {
	t.table.Free()
	memory.Free(t.words)
	t.words = nil
}

// wordsFor is the most that the entries of some rows take.
func (t *joinTable) wordsFor(bytes, count int64) int {
	if t.keysOnly {
		return 0
	}
	return int(bytes/8 + 2*count)
}

// estimate returns about the most memory that a table of some blocks would take.
func (t *joinTable) estimate(blocks spill.Blocks) int64 {
	bytes, count := blocks.Size()
	return 8*int64(t.wordsFor(bytes, count)) + count*t.table.SizeOfKey() + bytes*int64(min(t.of.layout.Strings(), 1))/2
}

// load replaces the table's rows with as many of the blocks as fit in the limit, at least one, and returns the rest.
func (t *joinTable) load(blocks spill.Blocks, limit int64) (rest spill.Blocks, err error) {
	t.table.Clear()
	t.words = t.words[:0]
	nulls, columns := t.of.sides[right].shape.NewBatch()
	for _, c := range columns {
		c.ResetNull(1)
	}
	nullRow, _ := rows.NewCodec(t.of.sides[right].shape.Types()).Append(nil, nulls.Pick(nil, t.of.sides[right].shape.Positions), 1)
	for rest = blocks; ; {
		count := t.fitting(rest, limit-t.table.SizeOfKey()*int64(t.table.Len())-t.table.TextSize())
		if count == 0 && len(rest) < len(blocks) {
			return rest, nil
		}
		taken := rest[:min(max(count, 1), len(rest))]
		bytes, records := taken.Size()
		t.words = memory.Grow(t.words, len(t.words)+t.wordsFor(bytes, records)+len(nullRow)/8+2)
		if len(t.words) == 0 {
			t.add(nullRow, 0)
			t.table.Reserve(int(records))
		}
		if err := t.reader.ReadBlocks(taken, t.insert); err != nil {
			return nil, err
		}
		// Without rows, repeated keys take no room, so more may fit than was estimated.
		if rest = rest[len(taken):]; len(rest) == 0 || !t.keysOnly {
			return rest, nil
		}
	}
}

// fitting counts the first blocks whose estimates add up to at most room.
func (t *joinTable) fitting(blocks spill.Blocks, room int64) int {
	for i := range blocks {
		if room -= t.estimate(blocks[i : i+1]); room < 0 {
			return i
		}
	}
	return len(blocks)
}

func (t *joinTable) insert(b *tuple.Batch) error {
	t.keys.Set(b, t.of.sides[right].keys)
	t.at = t.table.Insert(t.keys, t.at)
	if t.keysOnly {
		return nil
	}
	firsts := t.table.States()
	for i, start := range t.reader.Starts {
		row := t.reader.Data[start:]
		firsts[t.at[i]] = t.add(row[:rows.Size(row)], firsts[t.at[i]])
	}
	return nil
}

func (t *joinTable) add(row []byte, next uint64) (entry uint64) {
	at := len(t.words)
	t.words = t.words[:at+1+(len(row)+7)/8]
	t.words[at] = next << 1
	copy(t.data()[rowOf(at):], row)
	return uint64(at)
}

func (t *joinTable) data() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(t.words))), 8*len(t.words))
}

// rowOf returns where in the data an entry's row starts, and entryOf undoes it.
func rowOf(entry int) int { return 8*entry + 8 }
func entryOf(row int) int { return row/8 - 1 }

// firstEntries returns dst with the entry that starts each key's chain, or 0, and prefetches those entries.
func (t *joinTable) firstEntries(dst []int, at []uint32) []int {
	dst = tuple.Resize(dst, len(at))
	firsts := t.table.States()
	for row, position := range at {
		if dst[row] = 0; position != hashtable.Absent {
			dst[row] = int(firsts[position])
		}
	}
	const mostWords = 16
	memory.Prefetch(t.words, dst, min(len(t.words)/max(t.table.Len(), 1)+1, mostWords))
	return dst
}

// nextInChain returns the next entry with the same key, or 0.
func (t *joinTable) nextInChain(entry int) int { return int(atomic.LoadUint64(&t.words[entry]) >> 1) }

// following returns the entry that was added after one, or the number of words.
func (t *joinTable) following(entry int) int {
	return entry + 1 + (rows.Size(t.data()[rowOf(entry):])+7)/8
}

func (t *joinTable) hasPartner(entry int) bool { return atomic.LoadUint64(&t.words[entry])&1 != 0 }

func (t *joinTable) markPartnered(entry int) {
	if !t.hasPartner(entry) {
		atomic.OrUint64(&t.words[entry], 1)
	}
}
