package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
)

const (
	pageRows  = 16 << 10
	pageBytes = 1 << 20
	// trialValues is how many values show whether a dictionary pays, and maxDistinctShare what part may differ.
	trialValues      = 8 << 10
	maxDistinctShare = 0.85
	// A dictionary past these sizes takes no more values, and the chunk's remaining pages are plain.
	maxDictionaryBytes   = 1 << 20
	maxDictionaryEntries = 1 << 16
)

// chunkWriter builds one column of a row group.
type chunkWriter struct {
	name     string
	physical format.Type
	pages    *pageWriter

	// The current page has a level for each row, and for each value either an index or its plain encoding.
	levels  []byte
	count   int
	indexed bool
	indices []int32
	plain   []byte

	dictionary dictionary
	statistics statistics
	nulls      int64
	// These are the finished pages: their bytes, their size before compression, and how many there are of each kind.
	done                     []byte
	unpacked                 int
	indexedPages, plainPages int32

	// dense is the latest values that are not null, and fresh those of them that were new to the dictionary.
	dense, fresh tuple.Column
	rows         []int32
}

func (w *chunkWriter) init(field tuple.Field, physical format.Type, pages *pageWriter) {
	w.name, w.physical, w.pages = field.Name, physical, pages
	w.dense.Type, w.fresh.Type, w.dictionary.physical = field.Type, field.Type, physical
	w.reset()
}

func (w *chunkWriter) reset() {
	w.done, w.unpacked, w.indexedPages, w.plainPages, w.nulls = w.done[:0], 0, 0, 0, 0
	w.indexed, w.statistics = w.physical != format.Boolean, statistics{}
	w.dictionary.reset()
}

// held is about how much memory the chunk takes.
func (w *chunkWriter) held() int {
	return len(w.done) + len(w.levels) + len(w.plain) + 4*len(w.indices) + w.dictionary.held()
}

// add takes a column whose strings have no more than size bytes.
func (w *chunkWriter) add(c *tuple.Column, size int) error {
	n := c.Len()
	if n > pageRows || n > 1 && size > pageBytes {
		for _, half := range []tuple.Column{c.Slice(0, n/2), c.Slice(n/2, n)} {
			if err := w.add(&half, bytesIn(half.Strings)); err != nil {
				return err
			}
		}
		return nil
	}
	c = w.addLevels(c)
	if w.count += c.Len(); w.indexed {
		w.indices = w.dictionary.appendIndices(w.indices, c)
		w.fresh.Gather(c, w.dictionary.freshRows)
		w.statistics.add(&w.fresh)
		if w.count >= trialValues {
			w.judgeDictionary()
		}
	} else {
		w.plain = appendPlain(w.plain, w.physical, c, 0, c.Len())
		w.statistics.add(c)
	}
	if len(w.levels) >= pageRows || len(w.plain) >= pageBytes || w.indexed && w.dictionary.isFull() {
		return w.endPage()
	}
	return nil
}

// addLevels notes which rows are null, and returns the values of the others.
func (w *chunkWriter) addLevels(c *tuple.Column) *tuple.Column {
	n := c.Len()
	w.levels = tuple.Resize(w.levels, len(w.levels)+n)
	levels := w.levels[len(w.levels)-n:]
	if !c.HasNulls() {
		copy(levels, allPresent)
		return c
	}
	rows, present := tuple.Resize(w.rows, n), 0
	for row, null := range c.Nulls[:n] {
		levels[row], rows[present] = bit(!null), int32(row)
		present += int(bit(!null))
	}
	values := *c
	w.rows, values.Nulls = rows, nil
	w.dense.Gather(&values, rows[:present])
	return &w.dense
}

var allPresent = slices.Repeat([]byte{1}, pageRows)

// judgeDictionary gives up a dictionary that does not pay, while no finished page depends on it.
func (w *chunkWriter) judgeDictionary() {
	if !w.indexed || w.indexedPages > 0 || float64(w.dictionary.len()) < maxDistinctShare*float64(w.count) {
		return
	}
	for _, index := range w.indices {
		w.plain = append(w.plain, w.dictionary.entry(index)...)
	}
	w.indexed, w.indices = false, w.indices[:0]
	w.dictionary.reset()
}

func (w *chunkWriter) endPage() (err error) {
	if len(w.levels) == 0 {
		return nil
	}
	w.judgeDictionary()
	page := dataPage{levels: w.levels, nulls: len(w.levels) - w.count, encoding: format.Plain, values: w.plain}
	if w.indexed {
		w.indexedPages++
		page.encoding = format.RLEDictionary
		if page.values, err = w.pages.encodeIndices(w.indices, w.dictionary.len()); err != nil {
			return err
		}
	} else {
		w.plainPages++
		if w.physical == format.Boolean {
			page.values = packBooleans(w.plain)
		}
	}
	var unpacked int
	w.done, unpacked, err = w.pages.appendData(w.done, page)
	w.unpacked, w.nulls = w.unpacked+unpacked, w.nulls+int64(page.nulls)
	w.levels, w.indices, w.plain, w.count = w.levels[:0], w.indices[:0], w.plain[:0], 0
	w.indexed = w.indexed && !w.dictionary.isFull()
	return err
}

// finish appends the chunk to its block, describes it, and starts the next.
func (w *chunkWriter) finish(block []byte, chunk *format.ColumnMetaData) (_ []byte, err error) {
	defer w.reset()
	if err := w.endPage(); err != nil {
		return nil, err
	}
	start, unpacked := len(block), 0
	chunk.Type, chunk.PathInSchema, chunk.Encoding = w.physical, []string{w.name}, []format.Encoding{format.RLE, format.Plain}
	if w.indexedPages > 0 {
		if block, unpacked, err = w.pages.appendDictionary(block, w.dictionary.plain, w.dictionary.len()); err != nil {
			return nil, err
		}
		chunk.DictionaryPageOffset, chunk.Encoding = int64(start), append(chunk.Encoding, format.RLEDictionary)
		chunk.EncodingStats = []format.PageEncodingStats{
			{PageType: format.DictionaryPage, Encoding: format.Plain, Count: 1},
			{PageType: format.DataPage, Encoding: format.RLEDictionary, Count: w.indexedPages},
		}
	}
	if w.plainPages > 0 {
		chunk.EncodingStats = append(chunk.EncodingStats, format.PageEncodingStats{PageType: format.DataPage, Encoding: format.Plain, Count: w.plainPages})
	}
	chunk.DataPageOffset = int64(len(block))
	block = append(block, w.done...)
	chunk.TotalCompressedSize, chunk.TotalUncompressedSize = int64(len(block)-start), int64(unpacked+w.unpacked)
	chunk.Statistics.NullCount = w.nulls
	chunk.Statistics.MinValue, chunk.Statistics.MaxValue = w.statistics.bounds(w.physical)
	return block, nil
}

// appendPlain appends rows lo up to hi in the plain encoding, except that each boolean takes a byte.
func appendPlain(dst []byte, physical format.Type, c *tuple.Column, lo, hi int) []byte {
	switch c.Type.Storage() {
	case tuple.InInts:
		if physical == format.Int64 {
			return wire.AppendWords(dst, c.Ints[lo:hi])
		}
		for _, v := range c.Ints[lo:hi] {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(v))
		}
	case tuple.InFloats:
		return wire.AppendWords(dst, c.Floats[lo:hi])
	case tuple.InBools:
		for _, v := range c.Bools[lo:hi] {
			dst = append(dst, bit(v))
		}
	case tuple.InStrings:
		for _, v := range c.Strings[lo:hi] {
			dst = wire.AppendByteArray(dst, v)
		}
	case tuple.InDecimals:
		for _, v := range c.Decimals[lo:hi] {
			dst = appendDecimal(dst, physical, v)
		}
	}
	return dst
}

func appendDecimal(dst []byte, physical format.Type, v tuple.Int128) []byte {
	switch physical {
	case format.Int32:
		return binary.LittleEndian.AppendUint32(dst, uint32(v.Lo))
	case format.Int64:
		return binary.LittleEndian.AppendUint64(dst, v.Lo)
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(v.Hi)), v.Lo)
}

// packBooleans turns a byte for each value into a bit, in place.
func packBooleans(values []byte) []byte {
	for i, v := range values {
		values[i] = 0
		values[i>>3] |= v << (i & 7)
	}
	return values[:(len(values)+7)/8]
}
