package lines_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestConformance(t *testing.T) {
	schemetest.Run(t, schemetest.Subject{
		Scheme: lines.Scheme(),
		Fields: tuple.Fields{{Name: lines.Field, Type: tuple.String}},
		Holds: func(c *tuple.Column, row int) bool {
			return !c.IsNull(row) && !strings.Contains(c.Strings[row], "\n") && !strings.HasSuffix(c.Strings[row], "\r")
		},
	})
}

// read reads content as a file and as a stream, which must agree.
func read(t *testing.T, options lines.Options, content string, splitSize int64) ([]string, error) {
	t.Helper()
	how := schemetest.Reading{SplitSize: splitSize, Workers: 3, BatchSize: 50}
	got, err := schemetest.Read(t.Context(), lines.Scheme(options), how, schemetest.File("in.txt", []byte(content)))
	streamed, streamErr := schemetest.Read(t.Context(), lines.Scheme(options), how, schemetest.Stream("in.txt", []byte(content)))
	if err != nil && streamErr != nil {
		return nil, err
	}
	if err != nil || streamErr != nil || !slices.Equal(got.Rows, streamed.Rows) {
		t.Fatalf("a file and a stream differ: %v", errors.Join(err, streamErr))
	}
	for i, place := range got.Places {
		if place.Line != int64(i+1) {
			t.Fatalf("line %d is said to be at %v", i+1, place)
		}
	}
	return got.Rows, nil
}

func TestLinesAndOffsets(t *testing.T) {
	for content, want := range map[string][]string{
		"":                            nil,
		"\n":                          {`0 ""`},
		"fern\r\n\ncafé\nivy":         {`0 "fern"`, `6 ""`, `7 "café"`, `13 "ivy"`},
		"10%\r20%\r\nBr\xfcck\n":      {`0 "10%\r20%"`, `9 "Br\xfcck"`},
		"old\rMac\r":                  {`0 "old"`, `4 "Mac"`},
		"\uFEFFa\n\uFEFFb":            {`3 "a"`, `5 "\ufeffb"`},
		"\xff\xfe\xe9\x00\n\x00b\x00": {`0 "é"`, `3 "b"`},
	} {
		for size := range int64(6) {
			if got, err := read(t, lines.Options{Offset: "at"}, content, size); err != nil || !slices.Equal(got, want) {
				t.Errorf("%q in splits of %d: got %q, %v, want %q", content, size, got, err, want)
			}
		}
	}
}

func TestLongLines(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for _, size := range []int64{0, 5000, 4 << 20} {
		got, err := read(t, lines.Options{}, "a\n"+long+"\nb\n"+long, size)
		if want := []string{`"a"`, `"` + long + `"`, `"b"`, `"` + long + `"`}; err != nil || !slices.Equal(got, want) {
			t.Errorf("splits of %d: got %d lines, %v", size, len(got), err)
		}
	}
}

func TestMaxRecordIsExact(t *testing.T) {
	for size := range int64(12) {
		for _, end := range []string{"", "\n", "\r\n", "\nlast\n"} {
			if _, err := read(t, lines.Options{MaxRecord: 5}, "a\n12345"+end, size); err != nil {
				t.Errorf("splits of %d, ending %q: %v", size, end, err)
			}
			_, err := read(t, lines.Options{MaxRecord: 5}, "a\n123456"+end, size)
			if want := "in.txt:2: the record is longer than 5 bytes: raise the source's maxRecord"; fmt.Sprint(err) != want {
				t.Errorf("splits of %d, ending %q: got %v", size, end, err)
			}
		}
	}
}

func TestWrite(t *testing.T) {
	notes := &tuple.Column{Type: tuple.String, Strings: []string{`say "when"`, "a\nb", "a\tb", "x", "\xff"}, Nulls: []bool{3: true, 4: false}}
	ids := &tuple.Column{Type: tuple.Int, Ints: []int64{1, 2, 3, 4, 5}}
	fields := tuple.Fields{{Name: "note", Type: tuple.String}, {Name: "id", Type: tuple.Int}}
	for i, want := range []string{"say \"when\"\na\tb\n\n\xff\n", "say \"when\"\t1\n\t4\n\xff\t5\n"} {
		batch := &tuple.Batch{Len: 5, Columns: []*tuple.Column{notes, ids}[:i+1]}
		got, refused, err := schemetest.Write(lines.Scheme(), scheme.Target{Fields: fields[:i+1]}, batch)
		if err != nil || string(got) != want || len(refused) != i+1 {
			t.Errorf("got %q, refused %v, %v, want %q", got, refused, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a\r\n\nbb\rb\n"+strings.Repeat("c", 70), uint8(3), uint8(200))
	f.Fuzz(func(t *testing.T, content string, splitSize, limit uint8) {
		content = "\n" + content // so that it has no byte-order mark, and LF ends its lines
		var want []string
		offset, tooLong := 0, false
		for line := range strings.Lines(content) {
			text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			want, offset = append(want, fmt.Sprintf("%d %q", offset, text)), offset+len(line)
			tooLong = tooLong || limit > 0 && len(text) > int(limit)
		}
		got, err := read(t, lines.Options{Offset: "at", MaxRecord: int64(limit)}, content, int64(splitSize))
		if tooLong != (err != nil) || err == nil && !slices.Equal(got, want) {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
	})
}
