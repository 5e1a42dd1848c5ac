package sequencefile

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

var numberedText = []string{"key int", "value string"}

func numbered(n int) (rows []string) {
	for i := range n {
		rows = append(rows, fmt.Sprintf("%d|%s", i+1, strings.Repeat("é", i%90)))
	}
	return rows
}

func everyCompression() []Options {
	all := []Options{{}}
	for _, name := range []string{"zlib", "gzip", "snappy", "lz4", "zstd"} {
		all = append(all, Options{Compression: name}, Options{Compression: name, CompressionType: "record"})
	}
	return all
}

var extremes = []struct{ class, stored, least, greatest string }{
	{"Text", "string", "", "é"},
	{"BytesWritable", "bytes", "", "/w=="},
	{"LongWritable", "int", "-9223372036854775808", "9223372036854775807"},
	{"VLongWritable", "int", "-9223372036854775808", "9223372036854775807"},
	{"IntWritable", "int", "-2147483648", "2147483647"},
	{"VIntWritable", "int", "-113", "128"},
	{"ShortWritable", "int", "-32768", "32767"},
	{"ByteWritable", "int", "-128", "127"},
	{"DoubleWritable", "float", "-0.1", "NaN"},
	{"FloatWritable", "float", "-0.25", "NaN"},
	{"BooleanWritable", "bool", "false", "true"},
}

// tryWrite puts a sync mark before every 25 records.
func tryWrite(t testing.TB, options Options, specs []string, rows ...string) (content []byte, refused []string) {
	t.Helper()
	fields := typedtest.Fields(t, specs...)
	var batches []*tuple.Batch
	for part := range slices.Chunk(rows, 25) {
		batches = append(batches, typedtest.Batch(t, fields, part...), nil)
	}
	return typedtest.Write(t, Scheme(options), scheme.Target{Fields: fields}, batches...)
}

func write(t testing.TB, options Options, specs []string, rows ...string) []byte {
	t.Helper()
	content, refused := tryWrite(t, options, specs, rows...)
	typedtest.WantRows(t, refused)
	return content
}

func read(t testing.TB, options Options, request scheme.Request, content []byte) typedtest.Result {
	t.Helper()
	result, err := typedtest.Read(Scheme(options), request, schemetest.File("in.seq", content))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func declare(name string, t tuple.Type) Options {
	return Options{Fields: []tuple.Declaration{tuple.Declare(name, t)}}
}

func TestSplitsHoldEachRecordOnce(t *testing.T) {
	rows := numbered(110)
	for _, options := range everyCompression() {
		content := write(t, options, numberedText, rows...)
		for _, splitSize := range []int64{1, 19, 20, 21, 700, 0, math.MaxInt64} {
			typedtest.WantRows(t, read(t, Options{}, scheme.Request{SplitSize: splitSize, BatchSize: 7}, content).Rows, rows...)
		}
		keys := read(t, Options{}, scheme.Request{Used: []bool{true, false}}, content)
		typedtest.WantRows(t, keys.Rows[108:], "109", "110")
	}
}

func TestAValueMayBeAnotherSequenceFile(t *testing.T) {
	fields := typedtest.Fields(t, "value bytes")
	b := typedtest.Batch(t, fields, "")
	b.Columns[0].Strings[0] = string(write(t, Options{}, numberedText, numbered(60)...))
	content, _ := typedtest.Write(t, Scheme(), scheme.Target{Fields: fields}, b)
	typedtest.WantRows(t, read(t, Options{}, scheme.Request{SplitSize: 50}, content).Rows, "∅|"+typedtest.Rows(b)[0])
}

func TestEveryWritableComesBack(t *testing.T) {
	for _, c := range extremes {
		row := c.least + "|" + c.greatest
		content := write(t, Options{KeyClass: c.class, ValueClass: ioPackage + c.class}, []string{"k " + c.stored, "v " + c.stored}, row)
		typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, content).Rows, row)
	}
}

func TestVariableLengthIntegers(t *testing.T) {
	for v, want := range map[int64]string{0: "\x00", 127: "\x7f", -112: "\x90", 128: "\x8f\x80", -113: "\x87\x70", 65536: "\x8d\x01\x00\x00"} {
		back, rest, ok := cutVInt([]byte(want))
		if got := appendVInt(nil, v); string(got) != want || back != v || len(rest) > 0 || !ok {
			t.Errorf("%d is written as %q and read as %d", v, got, back)
		}
	}
}

func TestWhichFieldIsTheKey(t *testing.T) {
	for _, c := range [][3]string{
		{"word string,count int", "a|1", "a|1"},
		{"value string,key int", "a|1", "1|a"},
		{"line string", "a", "∅|a"},
		{"key string", "a", "a|∅"},
		{"day date,price decimal(5,2)", "2026-03-01|1.50", "2026-03-01|1.50"},
	} {
		typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, write(t, Options{}, strings.SplitN(c[0], ",", 2), c[1])).Rows, c[2])
	}
}

func TestWhatAWritableCannotHoldIsABadRecord(t *testing.T) {
	content, refused := tryWrite(t, Options{KeyClass: "ByteWritable"}, numberedText, "1|a", "128|b", "2|∅", "3|\xff", "4|c")
	typedtest.WantRows(t, read(t, Options{}, scheme.Request{}, content).Rows, "1|a", "4|c")
	typedtest.WantRows(t, refused,
		`field "key": "128" does not fit a ByteWritable`,
		`field "value" is null, which a Text cannot be: replace nulls with ??, or drop the field to write a NullWritable`,
		`field "value": "\xff" is not valid UTF-8, which a Text must be: cast it to bytes to keep it`)
}

func TestBadRecordsHaveTheirNumberAtAnySplitSize(t *testing.T) {
	rows := slices.Repeat([]string{"0|1"}, 110)
	rows[0], rows[77], rows[109] = "0|a", "0|b", "0|c"
	for _, options := range everyCompression()[:3] {
		for _, splitSize := range []int64{0, 10} {
			got := read(t, declare("Value", tuple.Int), scheme.Request{SplitSize: splitSize, BatchSize: 4}, write(t, options, numberedText, rows...))
			for i, reject := range got.Rejects {
				got.Rejects[i] = reject[:strings.Index(reject, "|")] + reject[strings.LastIndex(reject, "|"):]
			}
			typedtest.WantRows(t, got.Rejects, `in.seq:1|{"key":0,"Value":"a"}`, `in.seq:78|{"key":0,"Value":"b"}`, `in.seq:110|{"key":0,"Value":"c"}`)
		}
	}
}

func TestDeclaringBytesKeepsWhatCannotBeRead(t *testing.T) {
	latin := bytes.Replace(write(t, Options{}, numberedText, "1|cafe"), []byte("cafe"), []byte("caf\xe9"), 1)
	if got := read(t, Options{}, scheme.Request{}, latin); len(got.Rejects) != 1 || !strings.Contains(got.Rejects[0], "not valid UTF-8") {
		t.Errorf("the bad records are %q", got.Rejects)
	}
	typedtest.WantRows(t, read(t, declare("value", tuple.Bytes), scheme.Request{}, latin).Rows, "1|Y2Fm6Q==")

	custom := bytes.Replace(latin, []byte("io.Text"), []byte("io.Mine"), 1)
	_, err := typedtest.CheckHostile(t, Scheme(), scheme.Request{}, custom)
	typedtest.WantError(t, err, "io.Mine", "declare value as bytes")
	typedtest.WantRows(t, read(t, declare("value", tuple.Bytes), scheme.Request{}, custom).Rows, "1|BGNhZuk=")
}

func TestFilesMustAgreeInType(t *testing.T) {
	long := schemetest.File("long", write(t, Options{}, numberedText, "1|a"))
	short := schemetest.File("short", write(t, Options{KeyClass: "ShortWritable", Compression: "gzip"}, numberedText, "2|b"))
	text := schemetest.File("text", write(t, Options{KeyClass: "Text"}, numberedText, "3|c"))
	_, err := typedtest.Read(Scheme(), scheme.Request{}, long, short, text)
	typedtest.WantError(t, err, "text: its key is string, but that of long is int")
	got, _ := typedtest.Read(Scheme(declare("key", tuple.Int)), scheme.Request{}, long, short, text)
	typedtest.WantRows(t, got.Rows, "1|a", "2|b", "3|c")
}

func TestWrongOptions(t *testing.T) {
	for words, options := range map[string]Options{
		`did you mean "snappy"`:      {Compression: "snapy"},
		"can be read but not":        {Compression: "bzip2"},
		"needs a compression":        {CompressionType: "record"},
		`did you mean "IntWritable"`: {KeyClass: "IntWriteable"},
		"cast it to float":           {KeyClass: "FloatWritable"},
	} {
		_, err := Scheme(options).Format(scheme.Target{Fields: typedtest.Fields(t, numberedText...)})
		typedtest.WantError(t, err, words)
	}
	_, err := Scheme().Format(scheme.Target{Fields: typedtest.Fields(t, "a int", "b int", "c int")})
	typedtest.WantError(t, err, "not 3 fields")
}

func TestUnreadableFilesSayWhy(t *testing.T) {
	good := write(t, Options{}, numberedText, numbered(30)...)
	headerOnly := write(t, Options{}, numberedText)
	otherMark := slices.Clone(good)
	otherMark[bytes.LastIndex(good, good[len(headerOnly):][:syncSize])+5]++
	for words, content := range map[string][]byte{
		"is empty":           nil,
		"not a SequenceFile": []byte("key,value\n"),
		"version 3":          []byte("SEQ\x03"),
		"cut short":          good[:len(good)-1],
		"sync mark":          otherMark,
		"raise maxRecord":    append(slices.Clip(headerOnly), "\x7f\xff\xff\xff\x00\x00\x00\x08"...),
		"impossible lengths": append(slices.Clip(headerOnly), "\x00\x00\x00\x01\x00\x00\x00\x08"...),
		"LzoCodec":           bytes.Replace(write(t, Options{Compression: "lz4"}, numberedText), []byte("Lz4"), []byte("Lzo"), 1),
	} {
		for _, splitSize := range []int64{0, 64} {
			_, err := typedtest.CheckHostile(t, Scheme(), scheme.Request{SplitSize: splitSize}, content)
			typedtest.WantError(t, err, words)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, options := range everyCompression() {
		f.Add(write(f, options, numberedText, numbered(3)...))
	}
	for _, c := range extremes {
		f.Add(write(f, Options{ValueClass: c.class}, []string{"value " + c.stored}, slices.Repeat([]string{c.greatest}, 26)...))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		s := Scheme(Options{MaxRecord: 1 << 16})
		whole, wholeErr := typedtest.CheckHostile(t, s, scheme.Request{}, content)
		split, splitErr := typedtest.CheckHostile(t, s, scheme.Request{SplitSize: 61, BatchSize: 3}, content)
		if wholeErr == nil && splitErr == nil {
			typedtest.WantRows(t, append(split.Rows, split.Rejects...), append(whole.Rows, whole.Rejects...)...)
		}
	})
}
