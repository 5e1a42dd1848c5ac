package parquet

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

// edited returns a file with a changed footer, as if another program had written it.
func edited(t testing.TB, content []byte, edit func(*format.FileMetaData)) []byte {
	t.Helper()
	metadata := footerOf(t, content)
	metadata.CreatedBy = "another"
	edit(metadata)
	end := len(content) - 8 - int(binary.LittleEndian.Uint32(content[len(content)-8:]))
	content, err := wire.AppendFooter(content[:end:end], metadata)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// annotated gives a file's first column another logical type.
func annotated(t testing.TB, content []byte, logical format.LogicalTypeValue) []byte {
	return edited(t, content, func(m *format.FileMetaData) { m.Schema[1].LogicalType.Value = logical })
}

var nanosType = &format.TimestampType{Unit: format.TimeUnit{Value: &format.NanoSeconds{}}}

func declare(name string, t tuple.Type) Options {
	return Options{Fields: []tuple.Declaration{tuple.Declare(name, t)}}
}

func TestDigitsBeyondMicroseconds(t *testing.T) {
	// The second row group has a dictionary.
	content := annotated(t, table(t, []string{"at int", "n int"}, []string{"1000|1", "-1|2"}, []string{"∅|3", "5|4", "5|5", "0|6", "0|7"}), nanosType)
	got := read(t, Options{}, scheme.Request{}, content)
	typedtest.WantRows(t, got.Rows, "1970-01-01T00:00:00.000001Z|1", "∅|3", "1970-01-01T00:00:00Z|6", "1970-01-01T00:00:00Z|7")
	const reason = "has digits beyond microseconds: declare the field as time to drop them, or as int to keep the nanoseconds"
	typedtest.WantRows(t, got.Rejects,
		`in.parquet:2|field "at": "1969-12-31T23:59:59.999999999Z" `+reason+`|{"at":"1969-12-31T23:59:59.999999999Z","n":2}`,
		`in.parquet:4|field "at": "1970-01-01T00:00:00.000000005Z" `+reason+`|{"at":"1970-01-01T00:00:00.000000005Z","n":4}`,
		`in.parquet:5|field "at": "1970-01-01T00:00:00.000000005Z" `+reason+`|{"at":"1970-01-01T00:00:00.000000005Z","n":5}`)

	for declared, want := range map[tuple.Type]string{
		tuple.Time: "1969-12-31T23:59:59.999999Z|2", tuple.Int: "-1|2", tuple.String: "1969-12-31T23:59:59.999999999Z|2",
	} {
		got := read(t, declare("at", declared), scheme.Request{}, content)
		typedtest.WantRows(t, append(got.Rows[1:2], got.Rejects...), want)
	}
	unused := read(t, Options{}, scheme.Request{Used: []bool{false, true}}, content)
	typedtest.WantRows(t, unused.Rows, "1", "2", "3", "4", "5", "6", "7")
}

func TestValuesThatOurTypesCannotHold(t *testing.T) {
	for _, c := range []struct {
		stored, value string
		logical       format.LogicalTypeValue
		reason        string
		declared      tuple.Type
		kept          string
	}{
		{"bytes", "/w==", &format.StringType{}, "not valid UTF-8", tuple.Bytes, "/w=="},
		{"string", "{oops", &format.JsonType{}, "invalid JSON", tuple.String, "{oops"},
		{"decimal(9,0)", "999999999", &format.DateType{}, "outside the years", tuple.String, "2739877-01-02"},
		{"int", "9223372036854775807", &format.TimestampType{Unit: micros}, "outside the years", tuple.String, "294247-01-10T04:00:54.775807Z"},
		{"int", "-99999999999999", &format.TimestampType{Unit: millis}, "outside the years", tuple.String, "-1199-02-15T14:13:20.001Z"},
		{"int", "-1", &format.TimeType{Unit: micros}, "not a time of day", tuple.Int, "-1"},
		{"int", "1000", &format.DecimalType{Precision: 3}, "does not fit decimal(3,0)", tuple.Type{}, ""},
	} {
		content := annotated(t, table(t, []string{"v " + c.stored}, []string{c.value}), c.logical)
		if got := read(t, Options{}, scheme.Request{}, content); len(got.Rejects) != 1 || !strings.Contains(got.Rejects[0], c.reason) {
			t.Errorf("%s as %s: got %q and %q", c.value, c.logical, got.Rows, got.Rejects)
		}
		if c.kept != "" {
			typedtest.WantRows(t, read(t, declare("v", c.declared), scheme.Request{}, content).Rows, c.kept)
		}
	}
}

func TestDeclarationsConvert(t *testing.T) {
	content := table(t, []string{"Qty string", "day string", "n int"}, []string{"3|01.03.2026|1", "three|∅|2"})
	got := read(t, Options{Fields: []tuple.Declaration{
		tuple.Declare("qty", tuple.Int), {Name: "day", Type: tuple.Date, Format: "%d.%m.%Y"}, tuple.Declare("n", tuple.Decimal(5, 1)),
	}}, scheme.Request{}, content)
	typedtest.WantRows(t, append(got.Rows, got.Fields.String()), "3|2026-03-01|1.0", `"qty" int, "day" date, "n" decimal(5,1)`)
	if len(got.Rejects) != 1 || !strings.HasSuffix(got.Rejects[0], `|{"qty":"three","day":null,"n":2}`) {
		t.Errorf("the bad records are %q", got.Rejects)
	}
	_, err := typedtest.Read(Scheme(declare("dya", tuple.Date)), scheme.Request{}, schemetest.File("in.parquet", content))
	typedtest.WantError(t, err, "in.parquet", `did you mean "day"`)
}

func TestZonePlacesOnlyLocalTimes(t *testing.T) {
	instants := table(t, []string{"at time"}, []string{"2026-07-01T12:00:00Z", "2026-03-29T02:30:00Z"})
	berlin := Options{Fields: []tuple.Declaration{{Name: "at", Type: tuple.Time, Zone: "Europe/Berlin"}}}
	typedtest.WantRows(t, read(t, berlin, scheme.Request{}, instants).Rows, "2026-07-01T12:00:00Z", "2026-03-29T02:30:00Z")
	got := read(t, berlin, scheme.Request{}, annotated(t, instants, &format.TimestampType{Unit: micros}))
	typedtest.WantRows(t, append(got.Rows, got.Rejects...), "2026-07-01T10:00:00Z",
		`in.parquet:2|field "at": "2026-03-29T02:30:00" does not exist in Europe/Berlin|{"at":"2026-03-29T02:30:00"}`)
}

func TestFilesAreMatchedByName(t *testing.T) {
	file := func(name, row string, specs ...string) scheme.File {
		return schemetest.File(name, table(t, specs, []string{row}))
	}
	first, swapped := file("first", "1|x", "a int", "b string"), file("swapped", "y|2", "b string", "a int")
	wider, narrower := file("wider", "true|3|z", "c bool", "a int", "b string"), file("narrower", "4", "a int")
	retyped := file("retyped", "5|w", "a float", "b string")
	untyped := schemetest.File("untyped", annotated(t, table(t, []string{"a bool", "b string"}, []string{"∅|u"}), &format.NullType{}))
	rows := func(options Options, files ...scheme.File) []string {
		t.Helper()
		got, err := typedtest.Read(Scheme(options), scheme.Request{}, files...)
		if err != nil {
			return []string{err.Error()}
		}
		return got.Rows
	}
	typedtest.WantRows(t, rows(Options{}, first, swapped, untyped), "1|x", "2|y", "∅|u")
	typedtest.WantRows(t, rows(Options{}, untyped, first), "∅|u", "1|x")
	typedtest.WantRows(t, rows(Options{Union: true}, narrower, first, wider), "4|∅|∅", "1|x|∅", "3|z|true")
	typedtest.WantRows(t, rows(declare("a", tuple.Float), first, retyped), "1|x", "5|w")
	typedtest.WantRows(t, rows(Options{}, first, wider), `wider: it has the column "c", which first lacks: set union: true to read an absent column as null`)
	typedtest.WantRows(t, rows(Options{}, first, narrower), `narrower: it lacks the column "b", which first has: set union: true to read an absent column as null`)
	typedtest.WantRows(t, rows(Options{}, first, retyped), `retyped: the column "a" is float here but int in first: declare one type for it in fields`)
}

// The lists of old writers have fewer levels than today's three.
func TestOldListShapes(t *testing.T) {
	group := func(name string, repetition format.FieldRepetitionType, children int32) format.SchemaElement {
		return format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(children)}
	}
	number := func(name string, repetition format.FieldRepetitionType) format.SchemaElement {
		return format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), Type: thrift.New(format.Int32)}
	}
	list, x := group("l", format.Optional, 1), number("x", format.Required)
	list.ConvertedType.Set(deprecated.List)
	var describe func(s *shape) string
	describe = func(s *shape) string {
		inner := ""
		for _, part := range s.parts {
			inner += part.name + describe(part)
		}
		return map[shapeKind]string{listShape: "[" + inner + "]", structShape: "{" + inner + "}"}[s.kind]
	}
	for _, c := range []struct {
		want     string
		elements []format.SchemaElement
	}{
		{"[]", []format.SchemaElement{number("l", format.Repeated)}},
		{"[{x}]", []format.SchemaElement{group("l", format.Repeated, 1), x}},
		{"[]", []format.SchemaElement{list, number("element", format.Repeated)}},
		{"[]", []format.SchemaElement{list, group("bag", format.Repeated, 1), x}},
		{"[{x}]", []format.SchemaElement{list, group("array", format.Repeated, 1), x}},
		{"[{x}]", []format.SchemaElement{list, group("l_tuple", format.Repeated, 1), x}},
		{"[{xy}]", []format.SchemaElement{list, group("pair", format.Repeated, 2), x, number("y", format.Required)}},
	} {
		root, err := parseSchema(append([]format.SchemaElement{group("root", format.Required, 1)}, c.elements...))
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(new(shaper).field(root.children[0])); got != c.want {
			t.Errorf("%v has the shape %s, want %s", c.elements, got, c.want)
		}
	}
}
