package parquet

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
)

func footerOf(t testing.TB, content []byte) *format.FileMetaData {
	t.Helper()
	metadata, err := wire.ReadFooter(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return metadata
}

func TestEveryTypeComesBack(t *testing.T) {
	fields := typedtest.Fields(t, everyType...)
	var batches []*tuple.Batch
	for i, distinct := range []int{1, 2, 40, 1 << 30} {
		for j, nulls := range []float64{0, 0.3, 1} {
			batches = append(batches, sample(fields, uint64(i), 1+97*j, distinct, nulls), sample(fields, uint64(j), 131, distinct, nulls), nil)
		}
	}
	for compression := range compressions {
		got := read(t, Options{}, scheme.Request{BatchSize: 37}, write(t, Options{Compression: compression}, fields, batches...))
		if !slices.Equal(got.Fields, fields) {
			t.Fatalf("%s: the fields are %v", compression, got.Fields)
		}
		typedtest.WantRows(t, got.Rows, rowsOf(batches)...)
	}
}

func TestDictionariesAreUsedWhereTheyPay(t *testing.T) {
	fields := typedtest.Fields(t, "s string", "i int")
	few, many := sample(fields, 1, pageRows, 50, 0.1), sample(fields, 2, maxDictionaryEntries+2*pageRows, 1<<30, 0)
	for name, c := range map[string]struct {
		batches []*tuple.Batch
		pages   string
	}{
		"repeated":      {[]*tuple.Batch{few}, "[PLAIN RLE_DICTIONARY]"},
		"distinct":      {[]*tuple.Batch{sample(fields, 3, trialValues+1, 1<<30, 0)}, "[PLAIN]"},
		"then distinct": {[]*tuple.Batch{few, many}, "[PLAIN RLE_DICTIONARY PLAIN]"},
	} {
		content := write(t, Options{}, fields, c.batches...)
		for _, chunk := range footerOf(t, content).RowGroups[0].Columns {
			var pages []format.Encoding
			for _, kind := range chunk.MetaData.EncodingStats {
				pages = append(pages, kind.Encoding)
			}
			if fmt.Sprint(pages) != c.pages {
				t.Errorf("%s: the pages are %v, want %s", name, pages, c.pages)
			}
		}
		typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, content).Rows, rowsOf(c.batches)...)
	}
}

func TestStringsThatDifferInOneByteStayApart(t *testing.T) {
	var rows []string
	for length := range 2 * maxShort {
		for at := range length {
			value := []byte(strings.Repeat("a", length))
			rows = append(rows, string(value))
			value[at] = 'b'
			rows = append(rows, string(value))
			if value[at] = 0x80; firstInvalid([]string{string(value)}, 0) != 0 {
				t.Errorf("%q passes for UTF-8", value)
			}
		}
	}
	typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, table(t, []string{"s string"}, rows)).Rows, rows...)
}

func TestLargeValuesMakeSmallPages(t *testing.T) {
	var rows []string
	for i := range 12 {
		rows = append(rows, strings.Repeat(string(rune('a'+i%11)), pageBytes/2))
	}
	got := read(t, Options{MaxRecord: pageBytes / 2}, scheme.Request{}, table(t, []string{"s string"}, rows))
	if !slices.Equal(got.Rows, rows) {
		t.Error("the values changed")
	}
}

func TestInvalidTextIsABadRecord(t *testing.T) {
	fields := typedtest.Fields(t, "n int", "line string")
	b := typedtest.Batch(t, fields, "1|good", "2|caf\xe9", "3|∅", "4|also good")
	b.Columns[1].Strings[2] = "\xff under a null"
	content, refused := typedtest.Write(t, Scheme(), scheme.Target{Fields: fields}, b)
	typedtest.WantRows(t, refused, `field "line": "caf\xe9" is not valid UTF-8, which a Parquet string must be: cast it to bytes to keep it`)
	typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, content).Rows, "1|good", "3|∅", "4|also good")
}

func TestBlockSizeBoundsRowGroups(t *testing.T) {
	const blockSize = 96 << 10
	fields := typedtest.Fields(t, "s string", "i int")
	var batches []*tuple.Batch
	for i := range 100 {
		batches = append(batches, sample(fields, uint64(i), 100, 1<<30, 0))
	}
	content, _ := typedtest.Write(t, Scheme(Options{Compression: "none"}), scheme.Target{Fields: fields, BlockSize: blockSize}, batches...)
	for _, g := range footerOf(t, content).RowGroups {
		if g.TotalCompressedSize > blockSize/2 {
			t.Fatalf("a row group has %d bytes", g.TotalCompressedSize)
		}
	}
	typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, content).Rows, rowsOf(batches)...)
}

func TestWrongOptions(t *testing.T) {
	typedtest.WantError(t, Scheme(Options{Compression: "snapy"}).Validate(), `did you mean "snappy"`)
	typedtest.WantError(t, Scheme(Options{MaxRecord: -1}).Validate(), "maxRecord")
	typedtest.WantError(t, Scheme(Options{Fields: []tuple.Declaration{{Name: "a", Type: tuple.Int, Path: "b.c"}}}).Validate(), "path")
	_, err := Scheme().Format(scheme.Target{})
	typedtest.WantError(t, err, "at least one field")
}
