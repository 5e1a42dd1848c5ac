// Package typedtest adds to schemetest what the tests of the binary formats need: records spelled out,
// blocks of several batches, any Request, and a bound on what a hostile file may give.
package typedtest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Null spells a null in the rows that this package takes and gives.
const Null = "∅"

// Fields reads fields that are written as "name type".
func Fields(t testing.TB, specs ...string) (fields tuple.Fields) {
	t.Helper()
	for _, spec := range specs {
		name, typeName, _ := strings.Cut(spec, " ")
		fieldType, err := tuple.ParseType(typeName)
		if err != nil {
			t.Fatal(err)
		}
		fields = append(fields, tuple.Field{Name: name, Type: fieldType})
	}
	return fields
}

// Batch makes a batch of rows whose values are text with | between them. Strings are taken as they are.
func Batch(t testing.TB, fields tuple.Fields, rows ...string) *tuple.Batch {
	t.Helper()
	b := tuple.NewBatch(fields, nil)
	b.Reset(len(rows))
	for i, field := range fields {
		parser, err := text.NewParser(tuple.Declare(field.Name, field.Type), text.Marks{})
		for row := 0; row < len(rows) && err == nil; row++ {
			switch value := strings.Split(rows[row], "|")[i]; {
			case value == Null:
				b.Columns[i].SetNull(row)
			case field.Type == tuple.String || value == "":
				b.Columns[i].Strings[row] = value
			default:
				err = parser.ParseValue(value, b.Columns[i], row)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return b
}

// Rows is the inverse of Batch, for the columns that b has.
func Rows(b *tuple.Batch) []string {
	rows := make([]string, b.Len)
	for row := range rows {
		var values []string
		for _, c := range b.Columns {
			if c != nil && c.IsNull(row) {
				values = append(values, Null)
			} else if c != nil {
				values = append(values, string(text.Append(nil, c, row)))
			}
		}
		rows[row] = strings.Join(values, "|")
	}
	return rows
}

// Write returns a file of the batches, and why any records were left out. A nil batch ends a block.
func Write(t testing.TB, s scheme.Scheme, target scheme.Target, batches ...*tuple.Batch) (content []byte, refused []string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	format, err := s.Format(target)
	must(err)
	content = bytes.Clone(format.Header())
	encoder := format.NewEncoder()
	var placed []scheme.PlacedBlock
	for _, b := range append(batches[:len(batches):len(batches)], nil) {
		if b != nil {
			var faults tuple.Faults
			must(encoder.Encode(b, &faults))
			for _, fault := range faults.All() {
				refused = append(refused, fault.Err.Error())
			}
		}
		if b == nil || encoder.Full() {
			block, err := encoder.Cut()
			must(err)
			if block.Index != nil {
				placed = append(placed, scheme.PlacedBlock{Offset: int64(len(content)), Index: block.Index})
			}
			content = append(content, block.Data...)
		}
	}
	footer, err := format.Footer(placed)
	must(err)
	return append(content, footer...), refused
}

// Result is all that some files hold.
type Result struct {
	Fields tuple.Fields
	Rows   []string
	// Rejects has the place, reason and raw text of each bad record, with | between them.
	Rejects []string
	Splits  int
}

// errEnough stops a hostile file that rightly decodes to more than a test can hold.
var errEnough = errors.New("too many records for a test")

// Batch implements scheme.Receiver.
func (r *Result) Batch(b *tuple.Batch) error {
	r.Rows = append(r.Rows, Rows(b)...)
	return r.checkSize()
}

// Reject implements scheme.Receiver.
func (r *Result) Reject(place tuple.Place, raw string, reason error) error {
	r.Rejects = append(r.Rejects, place.String()+"|"+reason.Error()+"|"+raw)
	return r.checkSize()
}

// Count implements scheme.Receiver.
func (r *Result) Count(string, int64) {}

func (r *Result) checkSize() error {
	if len(r.Rows)+len(r.Rejects) > 200_000 {
		return errEnough
	}
	return nil
}

// Read reads files in order.
func Read(s scheme.Scheme, request scheme.Request, files ...scheme.File) (r Result, err error) {
	r.Fields, r.Splits, err = Scan(s, request, &r, files...)
	return r, err
}

// Scan passes the records of files to out, in order. It returns their fields and the number of splits.
func Scan(s scheme.Scheme, request scheme.Request, out scheme.Receiver, files ...scheme.File) (fields tuple.Fields, count int, err error) {
	ctx := context.Background()
	layout, err := s.Open(ctx, scheme.Probe{Files: files, Workers: 2})
	if err != nil {
		return nil, 0, err
	}
	if fields = layout.Fields(); request.BatchSize == 0 {
		request.BatchSize = tuple.BatchSize
	}
	scan, err := layout.NewScan(request)
	for i := 0; i < len(files) && err == nil; i++ {
		var splits scheme.Splits
		if splits, err = scan.Splits(ctx, files[i]); err != nil {
			break
		}
		for err == nil {
			var split scheme.Split
			if split, err = splits.Next(ctx); err == nil {
				count++
				err = split.Read(ctx, out)
			}
		}
		if closeErr := splits.Close(); err == io.EOF {
			err = closeErr
		}
	}
	return fields, count, err
}

// WantError fails the test unless err has all of the words.
func WantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
}

// CheckHostile reads content that may be anything. The result must be records, or an error that names the file.
func CheckHostile(t testing.TB, s scheme.Scheme, request scheme.Request, content []byte) (Result, error) {
	t.Helper()
	r, err := Read(s, request, schemetest.File("hostile", content))
	if err != nil && !errors.Is(err, errEnough) {
		WantError(t, err, "hostile: ")
	}
	return r, err
}

// WantRows fails the test at the first row that differs.
func WantRows(t testing.TB, got []string, want ...string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d is\n%s\nwant\n%s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d: %.200q", len(got), len(want), got[:min(len(got), 20)])
	}
}
