package hashtable

import (
	"math/bits"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/tuple"
)

// mostPrefetched is the most words of each of a batch's entries that the cache can be trusted to keep.
const mostPrefetched = 32

// Insert returns dst with the position of each key's entry. A new one's state is zeros.
func (t *Table) Insert(k *Keys, dst []uint32) []uint32 {
	t.Reserve(k.count)
	dst = t.guess(k, dst)
	for _, row := range k.misses {
		at, last := t.search(k, int(row))
		if at == Absent {
			at = t.add(k, int(row), last)
		}
		dst[row] = at
	}
	return dst
}

// Find returns dst with the position of each key's entry, or Absent.
func (t *Table) Find(k *Keys, dst []uint32) []uint32 {
	dst = t.guess(k, dst)
	for _, row := range k.misses {
		dst[row], _ = t.search(k, int(row))
	}
	return dst
}

// guess tries the first entry with each key's tag, and lists in k.misses the keys for which that was wrong.
func (t *Table) guess(k *Keys, at []uint32) []uint32 {
	at, k.misses = tuple.Resize(at, k.count), tuple.Resize(k.misses, k.count)
	if len(t.words) == 0 {
		for row := range k.misses {
			k.misses[row] = int32(row)
		}
		return at
	}
	buckets, keys, width := t.buckets, k.data, k.words
	t.findHomes(at, keys, width)
	for row, home := range at {
		at[row] = buckets[home].likeliest(keys[row*width])
	}
	t.Prefetch(at)
	missed := listDiffering(k.misses, t.words, at, keys, width)
	if len(k.long) > 0 {
		missed = t.addWrongText(k, at, missed)
	}
	if k.misses = k.misses[:missed]; 8*len(t.words) > 16*memory.Cached {
		t.prefetchOverflow(k)
	}
	return at
}

// Prefetch starts to fetch some entries.
func (t *Table) Prefetch(at []uint32) { memory.Prefetch(t.words, at, min(t.stride, mostPrefetched)) }

// prefetchOverflow prepares the search for the missed keys whose first bucket is full.
func (t *Table) prefetchOverflow(k *Keys) {
	rows, at, count := tuple.Resize(k.unsure, len(k.misses)), tuple.Resize(k.overflow, len(k.misses)), 0
	for _, row := range k.misses {
		first := k.data[int(row)*k.words]
		own := t.shardOf(first)
		home := own.home(first)
		rows[count], at[count] = row, own.after(home)
		count += nonZero(t.buckets[home].lastTag())
	}
	k.unsure, k.overflow = rows[:count], at[:count]
	memory.Prefetch(t.buckets, k.overflow, 1)
	for i, row := range k.unsure {
		at[i] = t.buckets[at[i]].likeliest(k.data[int(row)*k.words])
	}
	t.Prefetch(k.overflow)
}

func listDiffering(rows []int32, words []uint64, at []uint32, keys []uint64, width int) (count int) {
	// Triples that overlap cover the usual widths with no inner loop.
	switch last := width - 3; {
	case width == 2:
		for row, position := range at {
			entry, key := (*[2]uint64)(words[position:]), (*[2]uint64)(keys[2*row:])
			rows[count] = int32(row)
			count += nonZero((entry[0] ^ key[0]) | (entry[1] ^ key[1]))
		}
	case width == 3:
		for row, position := range at {
			rows[count] = int32(row)
			count += nonZero(tripleDifference(words, keys, int(position), 3*row))
		}
	case width > 3 && width <= 6:
		for row, position := range at {
			entry, key := int(position), row*width
			rows[count] = int32(row)
			count += nonZero(tripleDifference(words, keys, entry, key) | tripleDifference(words, keys, entry+last, key+last))
		}
	case width > 6 && width <= 9:
		for row, position := range at {
			entry, key := int(position), row*width
			rows[count] = int32(row)
			count += nonZero(tripleDifference(words, keys, entry, key) | tripleDifference(words, keys, entry+3, key+3) |
				tripleDifference(words, keys, entry+last, key+last))
		}
	default:
		for row, position := range at {
			rows[count] = int32(row)
			count += nonZero(difference(words[position:], keys[row*width:][:width]))
		}
	}
	return count
}

func tripleDifference(words, keys []uint64, entry, key int) uint64 {
	a, b := words[entry:entry+3:entry+3], keys[key:key+3:key+3]
	return (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])
}

func nonZero(v uint64) int { return int((v | -v) >> 63) }

func difference(entry, key []uint64) (differing uint64) {
	entry = entry[:len(key)]
	for i, word := range key {
		differing |= entry[i] ^ word
	}
	return differing
}

// addWrongText adds to the first count of k.misses the keys whose words match but whose long strings do not.
func (t *Table) addWrongText(k *Keys, at []uint32, count int) int {
	k.unsure, k.texts = k.unsure[:0], k.texts[:0]
	for _, row := range k.long {
		if entry := t.words[at[row]:]; difference(entry, k.data[int(row)*k.words:][:k.words]) == 0 {
			k.unsure, k.texts = append(k.unsure, row), append(k.texts, int(entry[k.words]))
		}
	}
	memory.Prefetch(t.text, k.texts, 2*mostInline)
	for _, row := range k.unsure {
		if !t.hasText(k, int(row), at[row]) {
			k.misses[count] = row
			count++
		}
	}
	return count
}

func (t *Table) hasText(k *Keys, row int, at uint32) bool {
	text := tuple.View(t.text)[t.words[int(at)+k.words]:]
	for _, i := range k.strings {
		if s := k.values[i].Strings[row]; len(s) > mostInline && !k.values[i].IsNull(row) {
			if text[:len(s)] != s {
				return false
			}
			text = text[len(s):]
		}
	}
	return true
}

// search returns the position of a key's entry, or Absent, and the last bucket that it looked in.
func (t *Table) search(k *Keys, row int) (at, last uint32) {
	if len(t.buckets) == 0 {
		return Absent, 0
	}
	key := k.data[row*k.words:][:k.words]
	own := t.shardOf(key[0])
	for i := own.home(key[0]); ; i = own.after(i) {
		b := &t.buckets[i]
		for matches := b.matching(tagOf(key[0])); matches != 0; matches &= matches - 1 {
			at := b.at[bits.TrailingZeros64(matches)>>3]
			if difference(t.words[at:], key) == 0 && (len(k.long) == 0 || t.hasText(k, row, at)) {
				return at, i
			}
		}
		if b.lastTag() == 0 {
			return Absent, i
		}
	}
}

func (t *Table) add(k *Keys, row int, bucket uint32) uint32 {
	at := len(t.words)
	t.words = t.words[:at+t.stride]
	entry := t.words[at:]
	for i, word := range k.data[row*k.words:][:k.words] { //nolint:staticcheck // A call of copy costs more than these few words.
		entry[i] = word
	}
	if len(k.long) > 0 {
		entry[k.words] = uint64(len(t.text))
		for _, i := range k.strings {
			if s := k.values[i].Strings[row]; len(s) > mostInline && !k.values[i].IsNull(row) {
				t.text = append(memory.Grow(t.text, len(t.text)+len(s)), s...)
			}
		}
	}
	place(t.buckets, bucket, entry[0], uint32(at))
	return uint32(at)
}
