package exec

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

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
	// extents are the parts of words that hold the entries, but for entry 0.
	extents [][2]int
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
	t.words, t.extents = t.words[:0], t.extents[:0]
	for rest = blocks; ; {
		count := t.fitting(rest, limit-t.table.SizeOfKey()*int64(t.table.Len())-t.table.TextSize())
		if count == 0 && len(rest) < len(blocks) {
			return rest, nil
		}
		taken := rest[:min(max(count, 1), len(rest))]
		bytes, records := taken.Size()
		if len(rest) == len(blocks) {
			t.startWords(t.wordsFor(bytes, records))
			t.table.Reserve(int(records))
		}
		start := len(t.words)
		if err := t.reader.ReadBlocks(taken, t.insert); err != nil {
			return nil, err
		}
		t.extents = append(t.extents, [2]int{start, len(t.words)})
		// Without rows, repeated keys take no room, so more may fit than was estimated.
		if rest = rest[len(taken):]; len(rest) == 0 || !t.keysOnly {
			return rest, nil
		}
	}
}

// startWords adds entry 0, with room for that many words after it.
func (t *joinTable) startWords(room int) {
	shape := t.of.sides[right].shape
	_, columns := shape.NewBatch()
	for _, c := range columns {
		c.ResetNull(1)
	}
	nulls, _ := rows.NewCodec(shape.Types()).Append(nil, columns, 1)
	t.words = memory.Grow(t.words, room+len(nulls)/8+2)
	t.add(nulls, 0)
}

// assemble loads all of the right side. Each worker takes a range of partitions at a time, whose table fits its cache.
func (t *joinTable) assemble(stored *spill.Partitions, workers int) error {
	ranges := spill.Ranges(splitBytes, stored)
	bytes, records := stored.Range(0, spill.PartitionCount).Size()
	t.startWords(t.wordsFor(bytes, records))
	for _, r := range ranges {
		start := len(t.words)
		t.words = t.words[:start+t.wordsFor(stored.Range(r[0], r[1]).Size())]
		t.extents = append(t.extents, [2]int{start, start})
	}
	whole := hashtable.NewAssembly(t.of.layout, 1, int(records), int(bytes)*t.of.layout.Strings(), len(ranges))
	t.table = whole.Table
	var taken atomic.Int64
	var group errgroup.Group
	for range min(workers, len(ranges)) {
		group.Go(func() error {
			part := newJoinTable(t.of, t.keys.Seed)
			defer part.table.Free()
			for i := int(taken.Add(1) - 1); i < len(ranges); i = int(taken.Add(1) - 1) {
				part.table.Clear()
				part.words = t.words[:t.extents[i][0]]
				if err := part.reader.ReadBlocks(stored.Range(ranges[i][0], ranges[i][1]), part.insert); err != nil {
					return err
				}
				t.extents[i][1] = len(part.words)
				whole.Add(part.table, ranges[i][0], ranges[i][1])
			}
			return nil
		})
	}
	return group.Wait()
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
	// Keys read up to two words past the end of a string.
	const beyond, mostWords = 2, 16
	memory.Prefetch(t.words, dst, min(len(t.words)/max(t.table.Len(), 1)+beyond, mostWords))
	return dst
}

// nextInChain returns the next entry with the same key, or 0.
func (t *joinTable) nextInChain(entry int) int { return int(atomic.LoadUint64(&t.words[entry]) >> 1) }

// following returns the entry that was added after one, or the end of its extent.
func (t *joinTable) following(entry int) int {
	return entry + 1 + (rows.Size(t.data()[rowOf(entry):])+7)/8
}

func (t *joinTable) hasPartner(entry int) bool { return atomic.LoadUint64(&t.words[entry])&1 != 0 }

func (t *joinTable) markPartnered(entry int) {
	if !t.hasPartner(entry) {
		atomic.OrUint64(&t.words[entry], 1)
	}
}
