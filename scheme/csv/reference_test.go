package csv_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

// naiveRecord reads one record a byte at a time. text ends with a line break.
func naiveRecord(text, delimiter string) (values []string, flawed bool, length int) {
	for at := 0; ; at += len(delimiter) {
		var inner []byte
		quoted := text[at] == '"'
		if quoted {
			for at++; at < len(text) && (text[at] != '"' || text[at+1] == '"'); at++ {
				if inner = append(inner, text[at]); text[at] == '"' {
					at++
				}
			}
			if at++; at > len(text) {
				return nil, true, len(text)
			}
		}
		start := at
		for text[at] != '\n' && !strings.HasPrefix(text[at:], delimiter) {
			at++
		}
		bare := text[start:at]
		if text[at] == '\n' {
			bare = strings.TrimSuffix(strings.TrimSuffix(bare, "\r"), "\r")
		}
		switch {
		case quoted:
			values, flawed = append(values, strconv.Quote(string(inner))), flawed || strings.Trim(bare, " \r") != ""
		case bare == "":
			values = append(values, "null")
		default:
			values = append(values, strconv.Quote(bare))
		}
		if text[at] == '\n' {
			return values, flawed, at + 1
		}
	}
}

// naiveRead lists the good records and then the bad ones, each with its line.
func naiveRead(text string, o csv.Options, width int, line int) (good, bad []string, empty int64) {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for text != "" {
		values, flawed, length := naiveRecord(text, o.Delimiter)
		comment := o.Comment != "" && strings.HasPrefix(text, o.Comment)
		if comment {
			length = strings.IndexByte(text, '\n') + 1
		}
		raw := strings.TrimSuffix(text[:length-1], "\r")
		switch {
		case comment, width > 1 && len(values) == 1 && strings.Trim(raw, " \t\r") == "":
		case !o.KeepEmptyRows && len(values) > 1 && !slices.ContainsFunc(values, func(v string) bool { return v != "null" }):
			empty++
		case flawed || len(values) != width || !utf8.ValidString(raw):
			bad = append(bad, fmt.Sprintf("%d %q", line, raw))
		default:
			good = append(good, fmt.Sprintf("%d %s", line, strings.Join(values, " ")))
		}
		text, line = text[length:], line+strings.Count(text[:length], "\n")
	}
	return good, bad, empty
}

// compare reads body with the options that the bits of variant choose, and expects what naiveRead gives.
func compare(t *testing.T, body string, splitSize uint16, variant uint8) {
	width := 1 + int(variant%4)
	o := csv.Options{
		Delimiter: []string{",", ",", "§", ",,"}[variant>>2%4], Comment: []string{"", "#", "", "##"}[variant>>4%4],
		KeepEmptyRows: variant&64 != 0, Skip: new(0),
	}
	content := []byte(strings.Join([]string{"a", "b", "c", "d"}[:width], o.Delimiter) + "\n" + body)
	file := schemetest.File("in.csv", content)
	if variant&128 != 0 {
		file = schemetest.Stream("in.csv", content)
	}
	got, err := schemetest.Read(t.Context(), csv.Scheme(o), schemetest.Reading{SplitSize: int64(splitSize), Workers: 2, BatchSize: 5}, file)
	if err != nil {
		t.Fatal(err)
	}
	var good, bad []string
	for i, row := range got.Rows {
		good = append(good, fmt.Sprintf("%d %s", got.Places[i].Line, row))
	}
	for _, rejected := range got.Rejected {
		bad = append(bad, fmt.Sprintf("%d %q", rejected.Place.Line, rejected.Raw))
	}
	wantGood, wantBad, wantEmpty := naiveRead(body, o, width, 2)
	if empty := got.Counts[scheme.EmptyRows]; !slices.Equal(good, wantGood) || !slices.Equal(bad, wantBad) || empty != wantEmpty {
		t.Fatalf("%.500q, %+v, splits of %d:\n got %.900s\nwant %.900s", content, o, splitSize,
			fmt.Sprint(empty, good, bad), fmt.Sprint(wantEmpty, wantGood, wantBad))
	}
}

var pieces = []string{",", ",", ",", "\n", "\n", "\r\n", `"`, `""`, `,"`, `",`, "\"\n", "#", "§", "ç", " ", "\r", "\xff", "ab", "ab", strings.Repeat("x", 29)}

func jumble(random *rand.Rand, from []string, n int) string {
	var body strings.Builder
	for range n {
		body.WriteString(from[random.IntN(len(from))])
	}
	return body.String()
}

func TestAgreesWithNaiveReader(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1500 {
		compare(t, jumble(random, pieces, random.IntN(100)), uint16(random.IntN(1<<random.IntN(9))), uint8(i))
	}
}

// Long stretches with few quotes leave the end of a split open to both readings.
func TestAgreesOnLargeSplits(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	plain := strings.Repeat(strings.Repeat("x", 150)+",y\n", 40)
	for i := range 6 {
		from := append([]string{plain, plain, plain, plain}, []string{"a,\"", "\"\n", "5\",x\n", "\"\"", "#\"\n"}[:2+i%4]...)
		compare(t, jumble(random, from, 250), 0, uint8(1+i%2*16+i%3*64))
	}
}

func FuzzRead(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 16 {
		f.Add(jumble(random, pieces, 40), uint16(i*i), uint8(i*17))
	}
	f.Fuzz(compare)
}

// Whatever a file starts with, it is read or refused in the same way at any split size.
func FuzzHeader(f *testing.F) {
	for _, seed := range []string{"Title,,\n,,\na,b,c\n1,2,3\n", "a;b\r1;2\r", "\xff\xfea\x00,\x00\n\x00", "# x\n\"a\"\"\",A\n1,2", "sep=;\n"} {
		f.Add(seed, uint8(3), uint8(0))
	}
	f.Fuzz(func(t *testing.T, content string, splitSize, variant uint8) {
		o := csv.Options{Comment: []string{"", "#"}[variant&1], Quote: []string{"", csv.NoQuote}[variant>>1&1], MaxRecord: int64(variant & 0xe0)}
		if variant&4 != 0 {
			o.Skip = new(1)
		}
		if variant&8 != 0 {
			o.Fields = []tuple.Declaration{tuple.Declare("a", tuple.Int)}
		}
		if variant&16 != 0 {
			o.Encoding = "shift_jis"
		}
		whole, err := schemetest.Read(t.Context(), csv.Scheme(o), schemetest.Reading{}, schemetest.File("in.csv", []byte(content)))
		parts, partsErr := schemetest.Read(t.Context(), csv.Scheme(o), schemetest.Reading{SplitSize: int64(splitSize)}, schemetest.Stream("in.csv", []byte(content)))
		if got, want := fmt.Sprint(parts, partsErr), fmt.Sprint(whole, err); got != want {
			t.Fatalf("in splits: %s\nwhole: %s", got, want)
		}
	})
}
