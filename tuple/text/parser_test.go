package text

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

func mustParser(t testing.TB, d tuple.Declaration, m Marks) *Parser {
	t.Helper()
	p, err := NewParser(d, m)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func stringColumn(values ...string) *tuple.Column {
	return &tuple.Column{Type: tuple.String, Strings: values}
}

func show(c *tuple.Column, row int) string {
	if c.IsNull(row) {
		return "NULL"
	}
	return string(Append(nil, c, row))
}

// convert reads s and writes it again. The column loops and the general readers must agree on it.
func convert(t testing.TB, p *Parser, s string) (string, error) {
	t.Helper()
	var faults tuple.Faults
	out, general := tuple.NewColumn(p.typ), tuple.NewColumn(p.typ)
	general.Reset(1)
	err := p.ParseValue(s, general, 0)
	want := show(general, 0)
	p.Parse(stringColumn(s), out, &faults)
	if got := show(out, 0); got != want || (faults.Len() > 0) != (err != nil) {
		t.Fatalf("%q as %s: Parse gives %s and %v, ParseValue %s and %v", s, p.typ, got, faults.All(), want, err)
	}
	return want, err
}

// examples maps text to what it reads as or, after a "!", to words of its error.
type examples map[string]string

func (e examples) check(t *testing.T, d tuple.Declaration, m Marks) {
	t.Helper()
	d.Name = "f"
	p := mustParser(t, d, m)
	p.Site = InCSV
	for s, want := range e {
		got, err := convert(t, p, s)
		if words, bad := strings.CutPrefix(want, "!"); !bad && (err != nil || got != want) ||
			bad && (err == nil || !strings.Contains(err.Error(), words) || !strings.HasPrefix(err.Error(), `field "f": `+tuple.Excerpt(s))) {
			t.Errorf("%q as %s gives %s and %v, want %s", s, d, got, err, want)
		}
	}
}

func of(t tuple.Type) tuple.Declaration { return tuple.Declare("f", t) }

func TestStringsBoolsBytesAndJSON(t *testing.T) {
	examples{" a ": " a ", "": ""}.check(t, of(tuple.String), Marks{})
	examples{
		"true": "true", " yEs": "true", "1": "true", "fALSE": "false", "No": "false", "0": "false", " ": "NULL",
		"maybe": "!yes or no", "2": "!not a bool", "NA": "!nullValues",
	}.check(t, of(tuple.Bool), Marks{})
	examples{" AP8= ": "AP8=", "": "NULL", "AP8": "!base64", "a b": "!base64"}.check(t, of(tuple.Bytes), Marks{})
	examples{
		` { "a" : [1, "b c"] } `: `{"a":[1,"b c"]}`, " null": "NULL", `"null"`: `"null"`, "{a:1}": "!not json", "1 2": "!not json", "\"\xff\"": "!UTF-8",
	}.check(t, of(tuple.JSON), Marks{})
}

func TestParseKeepsRowsApart(t *testing.T) {
	in := stringColumn("1", "not read", "x", "", "7", " 5", "6")
	in.SetNull(1)
	in.SetNull(4)
	out, p := tuple.NewColumn(tuple.Int), mustParser(t, of(tuple.Int), Marks{})
	var faults tuple.Faults
	p.Parse(in, out, &faults)
	var got []string
	for row := range out.Len() {
		got = append(got, show(out, row))
	}
	if want := []string{"1", "NULL", "NULL", "NULL", "NULL", "5", "6"}; !slices.Equal(got, want) || faults.Len() != 1 || !faults.Has(2) {
		t.Errorf("got %v and %v", got, faults.All())
	}
	if p.Parse(stringColumn("1", "2"), out, &faults); out.Len() != 2 || out.HasNulls() {
		t.Errorf("the next batch is %+v", out)
	}
}

func TestWrongDeclarations(t *testing.T) {
	format := func(f string) tuple.Declaration { return tuple.Declaration{Type: tuple.Time, Format: f} }
	for d, words := range map[tuple.Declaration]string{
		{}: "type is missing",
		{Name: "n", Type: tuple.Int, Format: "%d"}: `field "n": format and zone are only for`,
		{Type: tuple.Time, Zone: "Mars/Olympus"}:   "IANA",
		{Type: tuple.Time, Zone: "Local"}:          "IANA",
		format("dd/MM/yyyy"):                       "strftime",
		format("%Y-%q"):                            "%q",
		format("%Y%"):                              "unknown directive",
		format("%Y-%M-%d"):                         "the month is %m",
		format("%F %H:%m:%S"):                      "those are %M",
		format("%F %I:%M"):                         "%p",
		format("%b %d %T"):                         "no year",
		format("%Y-W%V"):                           "%G",
	} {
		if _, err := NewParser(d, Marks{}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s gives %v, want %q", d, err, words)
		}
	}
	for _, m := range []Marks{{Thousands: '.'}, {',', ','}, {Decimal: '5'}, {Thousands: '-'}} {
		if _, err := NewParser(of(tuple.Int), m); err == nil {
			t.Errorf("%q are accepted", m)
		}
	}
}

func TestUntidyValuesCostNoAllocation(t *testing.T) {
	for d, s := range map[tuple.Declaration]string{
		of(tuple.Int): " +1,234.0", of(tuple.Float): "1,234.5e-30", of(tuple.Decimal(38, 2)): "1,234e30", of(tuple.Bool): " yEs",
		of(tuple.Date): "20260301", of(tuple.Time): "2026-03-01 09:30 +01", of(tuple.Bytes): "AP8=", of(tuple.JSON): "[1, 2]",
		{Type: tuple.Time, Format: "%c %Z", Zone: "Europe/Berlin"}: "Sun Mar  1 09:30:00 2026 CET",
	} {
		p, in, out := mustParser(t, d, Marks{Thousands: ','}), stringColumn(s), tuple.NewColumn(d.Type)
		var faults tuple.Faults
		if n := testing.AllocsPerRun(5, func() { p.Parse(in, out, &faults) }); n > 0 || faults.Len() > 0 {
			t.Errorf("%q: %v allocations, %v", s, n, faults.All())
		}
	}
}
