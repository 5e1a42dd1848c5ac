package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func withFooter(footer string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte("PAR1"+footer), uint32(len(footer))), "PAR1"...)
}

func TestUnreadableFilesSayWhy(t *testing.T) {
	good := table(t, []string{"s string"}, []string{"a value of some length"})
	chunk := func(edit func(*format.ColumnMetaData)) []byte {
		return edited(t, good, func(m *format.FileMetaData) { edit(&m.RowGroups[0].Columns[0].MetaData) })
	}
	for _, c := range []struct {
		words   string
		content []byte
	}{
		{"is empty", nil},
		{"not a Parquet file", []byte("id,name\n1,ash\n")},
		{"cut short", good[:len(good)-1]},
		{"encrypted", []byte("PARE........PARE")},
		{"larger than the file", []byte("PAR1\xff\xff\xff\x7fPAR1")},
		{"footer cannot be read", withFooter("\x49\xfc\xff\xff\xff\xff\x07")},    // two thousand million row groups
		{"footer cannot be read", withFooter(strings.Repeat("\xfc", 1_000_000))}, // structs in structs
		{"checksum", bytes.Replace(good, []byte("a value"), []byte("A value"), 1)},
		{"outside the file", chunk(func(c *format.ColumnMetaData) { c.TotalCompressedSize = 1 << 60 })},
		{"LZO", chunk(func(c *format.ColumnMetaData) { c.Codec = format.LZO })},
		{"ends before its last record", edited(t, good, func(m *format.FileMetaData) {
			m.RowGroups[0].NumRows, m.RowGroups[0].Columns[0].MetaData.NumValues = 1<<40, 1<<40
		})},
		{"nested deeper than 1000", annotated(t, table(t, []string{"j string"}, []string{strings.Repeat("[", 1001)}), &format.JsonType{})},
		{`two columns are named "a"`, table(t, []string{"a int", "a int"}, []string{"1|2"})},
	} {
		_, err := typedtest.CheckHostile(t, Scheme(), scheme.Request{}, c.content)
		typedtest.WantError(t, err, c.words)
	}
}

func TestMaxRecord(t *testing.T) {
	content := table(t, []string{"s string"}, []string{strings.Repeat("x", 100)})
	for limit, words := range map[int64]string{99: "a value is too large", 20: "a page is too large"} {
		_, err := typedtest.CheckHostile(t, Scheme(Options{MaxRecord: limit}), scheme.Request{}, content)
		typedtest.WantError(t, err, words, "raise maxRecord")
	}
}

// checker fails on any value that breaks its type's promise.
type checker struct {
	typedtest.Result
	t testing.TB
}

func (c *checker) Batch(b *tuple.Batch) error {
	for _, column := range b.Columns {
		if column.Len() != b.Len {
			c.t.Fatalf("a column has %d rows of %d", column.Len(), b.Len)
		}
		for row, s := range column.Strings {
			if !column.IsNull(row) && column.Type != tuple.Bytes && (!utf8.ValidString(s) || column.Type == tuple.JSON && !json.Valid([]byte(s))) {
				c.t.Fatalf("%q is no %s", s, column.Type)
			}
		}
	}
	return c.Result.Batch(b)
}

func checkAnything(t testing.TB, content []byte) {
	s := Scheme(Options{MaxRecord: 1 << 16})
	whole, err := typedtest.CheckHostile(t, s, scheme.Request{}, content)
	if err != nil {
		return
	}
	small := &checker{t: t}
	if _, _, err := typedtest.Scan(s, scheme.Request{BatchSize: 3}, small, schemetest.File("hostile", content)); err != nil {
		t.Fatalf("small batches alone fail: %v", err)
	}
	typedtest.WantRows(t, append(small.Rows, small.Rejects...), append(whole.Rows, whole.Rejects...)...)
	var pruning scheme.Request
	for i, c := range sample(whole.Fields, 1, 1, 5, 0).Columns {
		pruning.Comparisons = append(pruning.Comparisons, expr.Comparison{Field: i, Value: c})
	}
	_, _ = typedtest.CheckHostile(t, s, pruning, content)
}

func TestChangedBytesDoNoHarm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range filesIn(t, samples) {
		good := readFile(t, path)
		for range 60 {
			content := slices.Clone(good)
			content[random.IntN(len(content))] = byte(random.Uint32())
			checkAnything(t, content)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range filesIn(f, samples) {
		f.Add(readFile(f, path))
	}
	fields := typedtest.Fields(f, everyType[:2]...)
	f.Add(write(f, Options{}, fields, sample(fields, 1, 20, 3, 0.2)))
	f.Fuzz(func(t *testing.T, content []byte) { checkAnything(t, content) })
}

func FuzzVariant(f *testing.F) {
	f.Add([]byte("\x01\x02\x00\x01\x02ab"), []byte("\x02\x02\x00\x01\x00\x02\x09\x0c\x07\x03\x01\x00\x03\x09hi"))
	f.Add([]byte("\x01\x00\x00"), []byte("\x03\x02\x00\x00\x06\x20\x02\x83\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		w := variantWriter{metadata: metadata, maxValue: 1 << 16}
		if out, err := w.append(nil, value, 0); err == nil && (!json.Valid(out) || !utf8.Valid(out)) {
			t.Fatalf("%q is not JSON", out)
		}
	})
}

func TestIndicesOutsideTheDictionaryAreFound(t *testing.T) {
	for at := range 7 {
		for index, want := range map[int32]bool{0: true, 8: true, 9: false, -1: false, 1<<31 - 1: false, -1 << 31: false} {
			indices := slices.Repeat([]int32{8}, 7)
			if indices[at] = index; allBelow(indices, 9) != want {
				t.Errorf("%v: want %v", indices, want)
			}
		}
	}
}
