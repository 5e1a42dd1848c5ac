package csv_test

import (
	"bytes"
	standard "encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestConformance(t *testing.T) {
	declared := schemetest.Declarations(schemetest.EveryType())
	// Text has no way to tell empty bytes from null.
	holds := func(c *tuple.Column, row int) bool { return c.Type != tuple.Bytes || c.Strings[row] != "" }
	for name, s := range map[string]scheme.Scheme{
		"csv":   csv.Scheme(csv.Options{Fields: declared}),
		"tsv":   csv.TSV(csv.Options{Fields: declared}),
		"marks": csv.Scheme(csv.Options{Fields: declared, Delimiter: ":", Quote: "'", Comment: "#", Decimal: ","}),
	} {
		t.Run(name, func(t *testing.T) { schemetest.Run(t, schemetest.Subject{Scheme: s, Holds: holds}) })
	}
}

// show reads files and returns their names, records and bad records, or the error.
func show(t *testing.T, o csv.Options, splitSize int64, contents ...string) string {
	var files []scheme.File
	for i, content := range contents {
		files = append(files, schemetest.File(fmt.Sprintf("%d.csv", i+1), []byte(content)))
	}
	got, err := schemetest.Read(t.Context(), csv.Scheme(o), schemetest.Reading{SplitSize: splitSize, Workers: 2}, files...)
	if err != nil {
		return "error " + err.Error()
	}
	shown := append([]string{strings.Join(got.Fields.Names(), " ")}, got.Rows...)
	for _, bad := range got.Rejected {
		shown = append(shown, fmt.Sprintf("%v %s", bad.Place, bad.Reason))
	}
	return strings.Join(shown, " | ")
}

func ints(names ...string) (declared []tuple.Declaration) {
	for _, name := range names {
		declared = append(declared, tuple.Declare(name, tuple.Int))
	}
	return declared
}

func TestRead(t *testing.T) {
	type options = csv.Options
	// A want that ends in ... is the start of the result. A form feed separates files.
	for _, c := range []struct {
		name        string
		options     options
		input, want string
	}{
		{"null and empty", options{}, "a,b\n,\"\"\n", `a b | null ""`},
		{"one column", options{}, "a\nx\n\n\"\"\n", `a | "x" | null | ""`},
		{"blank names", options{}, ",b, \n1,2,3\n", `column1 b column3 | "1" "2" "3"`},
		{"blank last name", options{}, "name,\nash,x\nelm,y\n", `name column2 | "ash" "x" | "elm" "y"`},
		{"blanks above", options{}, "\n,\na,b\n1,2\n", `a b | "1" "2"`},
		{"no bytes", options{Fields: ints("a")}, "", "a"},
		{"loose names", options{Fields: ints("qty", "id")}, "ID, Qty ,Id \f", `error 1.csv:1: field "id" could be column "ID" or "Id "...`},
		{"exact name wins", options{Fields: ints("qty", "id")}, "ID, Qty ,id\n1, 2 ,3", `ID qty id | "1" 2 3`},
		{"missing", options{Fields: ints("qty")}, "a,qyt\n", `error 1.csv:1: the header lacks a declared field: unknown column "qty": did you mean "qyt"?`},
		{"repeated", options{}, "a,a\n", `error 1.csv:1: the header repeats the name "a"...`},
		{"reordered", options{}, "a,b\n1,2\f\fb,a\n3,4", `a b | "1" "2" | "4" "3"`},
		{"extra column", options{}, "a,b\fa,b,c", `error 2.csv:1: the header has a column "c", which 1.csv lacks: set union...`},
		{"lacking column", options{}, "a,b\fa", `error 2.csv:1: the header lacks the column "b", which 1.csv has: set union...`},
		{"union", options{Union: true, Fields: ints("c")}, "a,b\n1,2\fC,a\n3,4", `a b c | "1" "2" null | "4" null 3`},
		{"no header", options{NoHeader: true, Comment: "#", Fields: ints("a", "b")}, "1,2\n# \"x\n3;4", `a b | 1 2 | 1.csv:3 the record has 1 column, but fields lists 2: it seems to need delimiter: ";"`},
		{"null values", options{NullValues: []string{"NA"}, Fields: ints("a")}, "a,b\n NA ,\"NA\"\n1, NA", `a b | null null | 1 " NA"`},
		{"marks", options{Delimiter: ";", Decimal: ",", Thousands: ".", Fields: ints("a")}, "a;b\n1.234;1,5", `a b | 1234 "1,5"`},
		{"no quote", options{Quote: csv.NoQuote}, "a,b\n\"x,y", `a b | "\"x" "y"`},
		{"bad value", options{Fields: ints("a")}, "a,b\n1,\"\n\"\nx,y\n2\n", `a b | 1 "\n" | 1.csv:4 field "a": "x"...`},
		{"open quote", options{}, "a,b\n1,2\n3,\"x\n4,5\n", `a b | "1" "2" | 1.csv:3 a quote is never closed...`},
		{"open quote in the header", options{}, "\"a,b\n1,2\n", `error 1.csv:1: a quoted name in the header...`},
		{"too long", options{MaxRecord: 9}, "a,b\n3,\"x\n4,5\n6,7\n", `error 1.csv:2: the record is longer than 9 bytes: look for a quote...`},
		{"long header", options{MaxRecord: 2}, "a,b\n", `error 1.csv:1: the record is longer than 2 bytes...`},

		{"CR", options{Fields: ints("a")}, "a,b\r1,\"x\ny\"\rz,2\r", `a b | 1 "x\ny" | 1.csv:3 field "a"...`},
		{"CR, header only", options{}, "a,b\r", `a b`},
		{"CR CR LF", options{}, "a,b\r\r\n1,2\r\r\n", `a b | "1" "2"`},
		{"three CRs", options{}, "a,b\n,\r\r\n,\r\r\r\n", `a b | null "\r"`},
		{"stray CR", options{}, "a\rb,c\n1,2\n3,4\n", "a\rb c" + ` | "1" "2" | "3" "4"`},
		{"UTF-8 mark wins", options{Encoding: "latin1"}, "\uFEFF\"a\"\né", `a | "é"`},
		{"UTF-16", options{}, "\xfe\xff\x00a\x00\n\x03\xa9\x00\n\xff\xfd", `a | "Ω" | "�"`},
		{"bad UTF-16", options{}, "\xfe\xff\x00a\x00\n\xd8\x00\x00x\x00\n\x00y", `a | "y" | 1.csv:2 the text is not valid...`},
		{"UTF-16 unmarked", options{}, "a\x00\n\x00", `error 1.csv:1: the header holds zero bytes...`},
		{"Latin-1", options{Encoding: "ISO-8859-1"}, "\xe4\n\xfc", `ä | "ü"`},
		{"Latin-1 undeclared", options{}, "a\nx\n\xfc", `a | "x" | 1.csv:3 the text is not valid UTF-8: set the source's encoding...`},
		{"bad Shift JIS", options{Encoding: "shift_jis"}, "a\n\x89\x4a\n\xfd\n", `a | "雨" | 1.csv:3 the text is not valid shift_jis...`},

		{"semicolons", options{}, "a;b\n1,5;2", `error 1.csv:1: the header "a;b" seems to be separated by ";": set delimiter: ";"...`},
		{"quoted semicolons", options{}, "\"a\";\"b\"\n", `error 1.csv:1: the header "\"a\";\"b\"" seems to be separated by ";"...`},
		{"semicolons and a comma", options{}, "a;b, net;c\n1;2,5;3", `error 1.csv:1: the header "a;b, net;c" seems to be separated by ";"...`},
		{"one semicolon and a comma", options{}, "item;price, net\nrye;2,5\n", `error 1.csv:1: the header "item;price, net" seems to be separated by ";"...`},
		{"semicolon in a name", options{}, "a;b,c\n1,2", `a;b c | "1" "2"`},
		{"blanks after commas", options{}, "a, b\n1, \"x, y\"", `error 1.csv:1: the header "a, b" seems to be separated by ", ": set delimiter: ", "...`},
		{"title above decimal commas", options{}, "Dues\n\na;b\nx;1,5\ny;2,5\n", `error 1.csv:1: "Dues" seems to be a title, with the header on line 3: set skip: 2 and delimiter: ";"...`},
		{"blanks after some commas", options{}, "a, b, c\n1,\"x, y\", z\n2,w, z", `error 1.csv:1: a blank follows each delimiter of the header "a, b, c", and some in the rows...`},
		{"blanks only in the header", options{}, "a, b\n1,x", `a  b | "1" "x"`},
		{"blanks after commas, set", options{Delimiter: ", "}, "a, b\n1,5, \"x, y\"", `a b | "1,5" "x, y"`},
		{"blanks before numbers", options{Fields: ints("b")}, "a, B\nx, 2", `a b | "x" 2`},
		{"delimiter set", options{Delimiter: ","}, "a;b\n1;2", `a;b | "1;2"`},
		{"sep line", options{}, "sep=;\na;b", `error 1.csv:1: the first line only names the delimiter: set skip: 1 and delimiter: ";"`},
		{"title", options{}, "Rain\n\na,b\n1,2", `error 1.csv:1: "Rain" seems to be a title, with the header on line 3: set skip: 2,...`},
		{"padded title", options{}, "Rain,,\nMarch,2026,\nsite,who,note\nx,y,z\n", `error 1.csv:1: "Rain,," seems to be a title...`},
		{"title with a comma", options{}, "Rain, March\nsite,who,mm\nx,y,1\n", `error 1.csv:1: "Rain, March" seems to be a title...`},
		{"title and semicolons", options{}, "Rain\na;b\n1;2\n", `error 1.csv:1: "Rain" seems to be a title, with the header on line 2: set skip: 1 and delimiter: ";"...`},
		{"ragged, no title", options{}, "name\nAsh, Jo\nElm\nOak\n", `name | "Elm" | "Oak" | 1.csv:2 the record has 2 columns...`},
		{"skip", options{Skip: new(2)}, "\"Rain\n\na,b\n1,2\f", `a b | "1" "2"`},
		{"skip none", options{Skip: new(0)}, "Rain in March,\na,b\n", `Rain in March column2 | "a" "b"`},
		{"skip all", options{Skip: new(2)}, "a,b\n1,2\n", `error 1.csv: skip: 2 leaves no header in this file`},
	} {
		for _, size := range []int64{0, 1, 3} {
			got := show(t, c.options, size, strings.Split(c.input, "\f")...)
			if start, open := strings.CutSuffix(c.want, "..."); got != c.want && (!open || !strings.HasPrefix(got, start)) {
				t.Errorf("%s, splits of %d:\n got %s\nwant %s", c.name, size, got, c.want)
				break
			}
		}
	}
}

func TestRecordOfCountlessValues(t *testing.T) {
	got := show(t, csv.Options{Skip: new(0)}, 0, "a,b\n1,2\n"+strings.Repeat("x,", 600_000)+"\n3,4\n")
	if want := `a b | "1" "2" | "3" "4" | 1.csv:3 the record has more than 100000 columns`; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOwnFilesKeepEmptyRows(t *testing.T) {
	file := schemetest.File("in.csv", []byte("a,b\n,\n\n1,2\n,,,\r\n"))
	for own, want := range map[bool]string{false: `["1" "2"] 2`, true: `[null null "1" "2"] 0`} {
		file.Own = own
		got, err := schemetest.Read(t.Context(), csv.Scheme(), schemetest.Reading{}, file)
		if err != nil || fmt.Sprint(got.Rows, got.Counts[scheme.EmptyRows]) != want {
			t.Errorf("own %t: got %+v, %v, want %s", own, got, err, want)
		}
	}
}

func TestUnusedValuesCannotBeBad(t *testing.T) {
	file := schemetest.File("in.csv", []byte("a,b\n1,x\n2\n3,\"x\"y\n4,\xff\n"))
	got, err := schemetest.Read(t.Context(), csv.Scheme(csv.Options{Fields: ints("a", "b")}), schemetest.Reading{Unused: []string{"b"}}, file)
	if err != nil || !slices.Equal(got.Rows, []string{"1"}) || len(got.Rejected) != 3 {
		t.Errorf("got %+v, %v, want one record, and three of broken structure", got, err)
	}
}

func TestValidate(t *testing.T) {
	for want, o := range map[string]csv.Options{
		"is a word": {Delimiter: "tab"}, "without a quote": {Delimiter: `"`}, "quote must be": {Quote: "«"}, "comment": {Comment: ","},
		"skip": {Skip: new(-1)}, "decimal": {Decimal: ".."}, "unknown encoding": {Encoding: "ansi"}, "maxRecord": {MaxRecord: 2 << 30},
		"twice": {Fields: ints("a", "a")}, "jsonl": {Fields: []tuple.Declaration{{Name: "a", Type: tuple.Int, Path: "a.b"}}},
	} {
		if err := csv.Scheme(o).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}

func TestWrite(t *testing.T) {
	fields := tuple.Fields{{Name: "=a", Type: tuple.String}, {Name: "b", Type: tuple.Float}}
	batch := &tuple.Batch{Len: 5, Columns: []*tuple.Column{
		{Type: tuple.String, Strings: []string{"", "x", `-"1",`, " a;b", "@"}, Nulls: []bool{1: true, 4: false}},
		{Type: tuple.Float, Floats: []float64{-1.5, 2, 3, 4, 5}},
	}}
	for want, o := range map[string]csv.Options{
		"=a,b\n\"\",-1.5\n,2\n\"-\"\"1\"\",\",3\n a;b,4\n@,5\n":          {},
		"\uFEFF'=a,b\n\"\",-1.5\n,2\n\"'-\"\"1\"\",\",3\n a;b,4\n'@,5\n": {Spreadsheet: true},
		"'';-1,5\n;2\n-\"1\",;3\n' a;b';4\n@;5\n":                        {NoHeader: true, Delimiter: ";", Decimal: ",", Quote: "'"},
		"=a,b\n,-1.5\n,2\n a;b,4\n@,5\n":                                 {Quote: csv.NoQuote},
	} {
		if got, _, err := schemetest.Write(csv.Scheme(o), scheme.Target{Fields: fields}, batch); err != nil || string(got) != want {
			t.Errorf("%+v: got %q, %v, want %q", o, got, err, want)
		}
	}
}

func TestStandardLibraryReadsWhatIsWritten(t *testing.T) {
	fields := tuple.Fields{{Name: "a", Type: tuple.String}, {Name: "b", Type: tuple.String}}
	batch := schemetest.Records(fields, 2000, 1, func(c *tuple.Column, row int) bool { return !c.IsNull(row) })
	content, _, err := schemetest.Write(csv.Scheme(), scheme.Target{Fields: fields}, batch)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := standard.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil || len(rows) != batch.Len+1 {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
	for i, row := range rows[1:] {
		for j, got := range row {
			if want := strings.ReplaceAll(batch.Columns[j].Strings[i], "\r\n", "\n"); got != want {
				t.Fatalf("record %d: got %q, want %q", i, got, want)
			}
		}
	}
}
