package parquet

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func where(t *testing.T, field int, relation expr.Relation, spec, value string) scheme.Request {
	constant := typedtest.Batch(t, typedtest.Fields(t, spec), value).Columns[0]
	return scheme.Request{Comparisons: []expr.Comparison{{Field: field, Relation: relation, Value: constant}}}
}

func TestRowGroupsArePruned(t *testing.T) {
	content := table(t, []string{"n int"}, []string{"1", "3"}, []string{"3", "3"}, []string{"5", "4"}, []string{"∅"})
	for relation, want := range map[expr.Relation][]string{
		expr.Equal: {"1", "3", "3", "3"}, expr.NotEqual: {"1", "3", "5", "4"},
		expr.Less: {"1", "3"}, expr.LessOrEqual: {"1", "3", "3", "3"},
		expr.Greater: {"5", "4"}, expr.GreaterOrEqual: {"1", "3", "3", "3", "5", "4"},
	} {
		typedtest.WantRows(t, read(t, Options{}, where(t, 0, relation, "n int", "3"), content).Rows, want...)
	}
}

func TestPruningKeepsEveryMatch(t *testing.T) {
	fields := typedtest.Fields(t, everyType[:len(everyType)-1]...)
	var batches []*tuple.Batch
	for i := range 30 {
		batches = append(batches, sample(fields, uint64(i), 1+i%4, 12, 0.2), nil)
	}
	content, random, pruned := write(t, Options{}, fields, batches...), rand.New(rand.NewPCG(1, 1)), 0
	for i := range 200 {
		field := random.IntN(len(fields))
		c := expr.Comparison{Field: field, Relation: expr.Relation(random.IntN(6)), Value: sample(fields, uint64(i), 1, 12, 0).Columns[field]}
		got := read(t, Options{}, scheme.Request{Comparisons: []expr.Comparison{c}}, content).Rows
		pruned += len(rowsOf(batches)) - len(got)
		for _, b := range slices.DeleteFunc(slices.Clone(batches), func(b *tuple.Batch) bool { return b == nil }) {
			for row, text := range typedtest.Rows(b) {
				value := b.Columns[field].Slice(row, row+1)
				order := compareFirst(&value, c.Value)
				holds := []bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[c.Relation]
				if holds && !value.IsNull(0) && !slices.Contains(got, text) {
					t.Fatalf("relation %d on %s lost %s", c.Relation, fields[field].Name, text)
				}
			}
		}
	}
	if pruned == 0 {
		t.Error("nothing was pruned")
	}
}

func TestPruningDistrustsDoubtfulStatistics(t *testing.T) {
	// Other writers give the bounds of the numbers beside a NaN.
	floats := edited(t, table(t, []string{"f float"}, []string{"1", "NaN"}), func(m *format.FileMetaData) {
		m.RowGroups[0].Columns[0].MetaData.Statistics = footerOf(t, table(t, []string{"f float"}, []string{"1"})).RowGroups[0].Columns[0].MetaData.Statistics
	})
	for _, relation := range []expr.Relation{expr.NotEqual, expr.Greater} {
		typedtest.WantRows(t, read(t, Options{}, where(t, 0, relation, "f float", "1"), floats).Rows, "1", "NaN")
	}
	unordered := edited(t, table(t, []string{"s string"}, []string{"a"}), func(m *format.FileMetaData) { m.ColumnOrders = nil })
	typedtest.WantRows(t, read(t, Options{}, where(t, 0, expr.Equal, "s string", "z"), unordered).Rows, "a")
}

func TestPruningHidesNoBadRecord(t *testing.T) {
	request := where(t, 1, expr.Equal, "n int", "0")
	text := annotated(t, table(t, []string{"s bytes", "n int"},
		[]string{"YQ==|1"}, []string{"/w==|2"}, []string{"YQ==|3", "YQ==|3"}, []string{"/w==|4", "/w==|4"}), &format.StringType{})
	times := annotated(t, table(t, []string{"at int", "n int"}, []string{"0|1", "1000|1"}, []string{"0|2", "1|2", "1000|2"}), nanosType)
	cast := table(t, []string{"s string", "n int"}, []string{"1|1"}, []string{"x|2"})
	for _, c := range []struct {
		options   Options
		content   []byte
		rows, bad int
	}{{Options{}, text, 0, 3}, {Options{}, times, 2, 1}, {declare("s", tuple.Int), cast, 0, 1}} {
		if got := read(t, c.options, request, c.content); len(got.Rows) != c.rows || len(got.Rejects) != c.bad {
			t.Errorf("got %q and %q, want %d records and %d bad ones", got.Rows, got.Rejects, c.rows, c.bad)
		}
	}
}

type countingReader struct {
	scheme.ReaderAtCloser
	bytes *int
}

func (r countingReader) ReadAt(p []byte, offset int64) (int, error) {
	*r.bytes += len(p)
	return r.ReaderAtCloser.ReadAt(p, offset)
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	fields := typedtest.Fields(t, "b bool", "s string")
	content := write(t, Options{Compression: "none"}, fields, sample(fields, 1, 20_000, 1<<30, 0))
	for name, request := range map[string]scheme.Request{
		"one column": {Used: []bool{true, false}}, "no column": {Used: []bool{false, false}}, "no row group": where(t, 1, expr.Equal, "s string", ""),
	} {
		file, fetched := schemetest.File("in", content), 0
		seek := file.Seek
		file.Seek = func(ctx context.Context) (scheme.ReaderAtCloser, error) {
			r, err := seek(ctx)
			return countingReader{r, &fetched}, err
		}
		if _, err := typedtest.Read(Scheme(), request, file); err != nil || fetched > len(content)/10 {
			t.Errorf("%s: fetched %d of %d bytes, with the error %v", name, fetched, len(content), err)
		}
	}
}
