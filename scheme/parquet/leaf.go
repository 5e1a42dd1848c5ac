package parquet

import (
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
)

// leaf is a stored column, and how its values are to be read.
type leaf struct {
	*node
	meaning meaning
}

// leafReader decodes one column chunk. An entry is a value, or a null or empty thing on the way to one.
// Its memory is reused from one chunk to the next.
type leafReader struct {
	*leaf
	maxPage, maxValue int
	pages             wire.Pages
	transcoder        wire.Transcoder
	hasDictionary     bool
	dictionary        values
	coding            *tuple.Coding

	// These are the current page.
	left                                    int
	indexed                                 bool
	repetitionRuns, definitionRuns, indices wire.Runs
	plain                                   wire.Plain

	// These are the latest read. The levels are set only in a nested column.
	repetitions, definitions []int32
	rows, picks              []int32
	dense, spread            values
}

func (r *leafReader) reset(l *leaf, f *file, chunk *format.ColumnMetaData) error {
	if chunk.Type != l.Type.V {
		return wire.Damaged("a column's type is not the schema's")
	}
	r.leaf, r.maxPage, r.maxValue, r.hasDictionary, r.left = l, f.MaxPage, f.maxValue, false, 0
	return r.pages.Reset(&f.Source, chunk, l.repetition > 0, l.definition > 0)
}

// ready returns how many entries can be read at once, which is one or more. It may end the life of earlier ones.
func (r *leafReader) ready() (int, error) {
	for r.left == 0 {
		page, err := r.pages.Next()
		switch {
		case err != nil:
		case page.IsDictionary:
			err = r.loadDictionary(page)
		default:
			err = r.startPage(page)
		}
		if err != nil {
			return 0, err
		}
	}
	return r.left, nil
}

func isIndexed(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary //nolint:staticcheck // DuckDB and old writers use it.
}

func (r *leafReader) loadDictionary(page wire.Page) error {
	if r.hasDictionary || page.Encoding != format.Plain && !isIndexed(page.Encoding) {
		return wire.Damaged("a dictionary is out of place")
	}
	if page.Count > r.maxPage/16 { // An entry takes up to 16 bytes once decoded, however small it is in the file.
		return wire.ErrPageTooLarge
	}
	r.hasDictionary, r.coding = true, tuple.NewCoding(page.Count)
	return r.dictionary.decode(&wire.Plain{Physical: r.physical(), Src: page.Values}, &r.meaning, page.Count, r.maxValue)
}

func (r *leafReader) startPage(page wire.Page) (err error) {
	r.repetitionRuns.Reset(page.Repetitions, bits.Len32(uint32(r.repetition)))
	r.definitionRuns.Reset(page.Definitions, bits.Len32(uint32(r.definition)))
	if r.left, r.indexed = page.Count, isIndexed(page.Encoding); r.indexed {
		return r.indices.ResetIndices(page.Values)
	}
	r.plain, err = r.transcoder.Plain(page, r.physical(), r.maxPage)
	return err
}

// read returns the next n rows of a flat column. They must be ready.
func (r *leafReader) read(n int) (*values, error) {
	if r.definition == 0 || r.definitionRuns.Skip(n, r.definition) {
		return r.readValues(n, n)
	}
	return r.readDefined(n)
}

// readEntries returns the next n entries of a nested column, and sets their levels. They must be ready.
func (r *leafReader) readEntries(n int) (*values, error) {
	if err := readLevels(&r.repetitions, &r.repetitionRuns, r.repetition, n); err != nil {
		return nil, err
	}
	return r.readDefined(n)
}

func readLevels(dst *[]int32, runs *wire.Runs, highest int32, n int) error {
	if *dst = tuple.Resize(*dst, n); highest == 0 {
		clear(*dst)
		return nil
	}
	return runs.Read(*dst)
}

func (r *leafReader) readDefined(n int) (*values, error) {
	if err := readLevels(&r.definitions, &r.definitionRuns, r.definition, n); err != nil {
		return nil, err
	}
	r.rows = tuple.Resize(r.rows, n)
	present := locateValues(r.rows, r.definitions, r.definition)
	out, err := r.readValues(n, int(present))
	if err == nil && int(present) < n {
		markNulls(out.NullMask(), r.definitions, r.definition)
	}
	return out, err
}

// locateValues gives each entry the position of its value or, if it has none, of a neighbour's. It counts the values.
func locateValues(rows, levels []int32, full int32) (present int32) {
	rows = rows[:len(levels)]
	for i, level := range levels {
		rows[i] = present
		if level == full {
			present++
		}
	}
	for i := len(rows) - 1; i >= 0 && rows[i] == present; i-- {
		rows[i] = 0
	}
	return present
}

func markNulls(nulls []bool, levels []int32, full int32) {
	marks := unsafecast.Slice[byte](nulls)[:len(levels)]
	for i, level := range levels {
		marks[i] |= byte(uint32(-(level ^ full)) >> 31)
	}
}

// readValues spreads the next present values over n rows, as r.rows says.
func (r *leafReader) readValues(n, present int) (*values, error) {
	r.left -= n
	out, from, rows := &r.spread, &r.dense, r.rows
	out.reset(r.meaning.Type)
	switch {
	case present == 0:
		out.ResetNull(n)
		return out, nil
	case r.indexed:
		if err := r.readPicks(present); err != nil {
			return nil, err
		}
		if from = &r.dictionary; present == n {
			rows = r.picks
		} else {
			picks := r.picks
			for i, row := range rows {
				rows[i] = picks[row]
			}
		}
		out.SetCoding(r.coding.Set(rows))
	default:
		if err := from.decode(&r.plain, &r.meaning, present, r.maxValue); err != nil || present == n {
			return from, err
		}
	}
	out.Gather(&from.Column, rows)
	if len(from.bad) > 0 {
		for i, row := range rows {
			if bad, found := from.bad[int(row)]; found && (present == n || r.definitions[i] == r.definition) {
				out.reject(i, bad.text, bad.reason)
			}
		}
	}
	return out, nil
}

func (r *leafReader) readPicks(n int) error {
	r.picks = tuple.Resize(r.picks, n)
	if err := r.indices.Read(r.picks); err != nil {
		return err
	}
	if !r.hasDictionary || !allBelow(r.picks, int32(r.dictionary.Len())) {
		return wire.Damaged("a page refers to a value that its dictionary lacks")
	}
	return nil
}

// allBelow reports whether the indices are from 0 up to limit. It gathers sign bits, four at a time.
func allBelow(indices []int32, limit int32) bool {
	const twice = 1<<32 | 1
	var signs uint64
	lift := uint64(1<<31-int64(limit)) * twice
	for _, four := range unsafecast.Slice[[2]uint64](indices) {
		signs |= four[0] | (four[0] + lift) | four[1] | (four[1] + lift)
	}
	return signs&(1<<31*twice) == 0 && !slices.ContainsFunc(indices[len(indices)&^3:], func(i int32) bool { return i < 0 || i >= limit })
}
