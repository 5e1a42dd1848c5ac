// Package schemetest checks that a scheme keeps the promises of package scheme, and helps to test one without a tap.
//
//	func TestConformance(t *testing.T) {
//		schemetest.Run(t, schemetest.Subject{Scheme: mine.Scheme()})
//	}
package schemetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// Subject is a scheme under test.
type Subject struct {
	// Scheme must read what it writes as Fields. If it needs to be told their types, see [Declarations].
	Scheme scheme.Scheme
	// Fields are those of the records that are written. The default is [EveryType].
	Fields tuple.Fields
	// Holds, if set, is false for the values that the format cannot give back, such as nulls. None is then written.
	Holds func(c *tuple.Column, row int) bool
}

// Run runs the conformance suite.
func Run(t *testing.T, subject Subject) {
	if subject.Fields == nil {
		subject.Fields = EveryType()
	}
	if err := subject.Scheme.Validate(); err != nil {
		t.Fatalf("Validate: %v", err)
	}
	if name, extension := subject.Scheme.String(), subject.Scheme.Extension(); name == "" || !strings.HasPrefix(extension, ".") {
		t.Errorf("String is %q and Extension is %q, want a name and an ending with its dot", name, extension)
	}
	t.Run("RoundTrip", subject.roundTrip)
	t.Run("NoRecords", subject.noRecords)
	t.Run("Splits", subject.splits)
	t.Run("Pieces", subject.pieces)
	t.Run("SeveralFiles", subject.severalFiles)
	t.Run("UnusedFields", subject.unusedFields)
	t.Run("SuppliedFields", subject.suppliedFields)
	t.Run("ReceiverStops", subject.receiverStops)
	t.Run("ReadFails", subject.readFails)
}

// sample is a written file and the records in it.
type sample struct {
	name    string
	content []byte
	batches []*tuple.Batch
}

// write makes a file with a block of each size.
func (s Subject) write(t *testing.T, name string, sizes ...int) sample {
	t.Helper()
	made := sample{name: name + s.Scheme.Extension()}
	for i, size := range sizes {
		made.batches = append(made.batches, Records(s.Fields, size, uint64(len(name)<<8+i), s.Holds))
	}
	content, refused, err := Write(s.Scheme, scheme.Target{Fields: s.Fields}, made.batches...)
	if err != nil || len(refused) > 0 {
		t.Fatalf("writing: error %v, refused records %v", err, refused)
	}
	made.content = content
	return made
}

// rows returns the sample's records without some fields.
func (s Subject) rows(from sample, without ...string) []string {
	var rows []string
	for _, batch := range from.batches {
		kept := &tuple.Batch{Len: batch.Len, Columns: slices.Clone(batch.Columns)}
		for _, name := range without {
			kept.Columns[s.Fields.Index(name)] = nil
		}
		rows = append(rows, Rows(kept)...)
	}
	return rows
}

// forms returns the sample as a file on a disk, in an archive, and in a store that prefers large reads.
func (from sample) forms() []scheme.File {
	files := []scheme.File{File(from.name, from.content), Stream(from.name, from.content), File(from.name, from.content)}
	files[2].ReadSize = 1 << 20
	for i := range files {
		files[i].Own = true
	}
	return files
}

func (s Subject) expect(t *testing.T, want []string, how Reading, files ...scheme.File) *Result {
	t.Helper()
	context := fmt.Sprintf("%+v, seekable %t", how, files[0].Seek != nil)
	got, err := Read(t.Context(), s.Scheme, how, files...)
	if err != nil {
		t.Fatalf("%s: %v", context, err)
	}
	if len(got.Rejected) > 0 {
		t.Fatalf("%s: rejected %+v", context, got.Rejected[0])
	}
	for i := range min(len(want), len(got.Rows)) {
		if got.Rows[i] != want[i] {
			t.Fatalf("%s: record %d is\n%s\nwant\n%s", context, i, got.Rows[i], want[i])
		}
	}
	if len(got.Rows) != len(want) {
		t.Fatalf("%s: got %d records, want %d", context, len(got.Rows), len(want))
	}
	return got
}

func (s Subject) roundTrip(t *testing.T) {
	written := s.write(t, "large", 1, 0, 3000, tuple.BatchSize)
	want := s.rows(written)
	for _, file := range written.forms() {
		if got := s.expect(t, want, Reading{Workers: 2}, file); !slices.Equal(got.Fields, s.Fields) {
			t.Errorf("the fields are %v, want %v", got.Fields, s.Fields)
		}
	}
}

func (s Subject) noRecords(t *testing.T) {
	for _, file := range s.write(t, "empty").forms() {
		s.expect(t, nil, Reading{}, file)
	}
}

func (s Subject) splits(t *testing.T) {
	written := s.write(t, "small", 17, 1, 22)
	want := s.rows(written)
	places := s.expect(t, want, Reading{}, written.forms()[0]).Places
	for i, place := range places {
		if place.File != written.name || place.Line < 1 || i > 0 && place.Line <= places[i-1].Line {
			t.Fatalf("record %d is at %v, after %v", i, place, places[max(0, i-1)])
		}
	}
	length := int64(len(written.content))
	for i, size := range []int64{1, 2, 3, 7, 64, 65, 1000, length - 1, length, length + 1} {
		for j, file := range written.forms()[:2] {
			how := Reading{SplitSize: size, BatchSize: []int{1, 3, tuple.BatchSize}[(i+j)%3], Workers: 1 + (i+j)%4}
			if got := s.expect(t, want, how, file); !slices.Equal(got.Places, places) {
				t.Fatalf("%+v: the records are at %v, but at %v in one split", how, got.Places, places)
			}
		}
	}
}

func (s Subject) severalFiles(t *testing.T) {
	var files []scheme.File
	var want []string
	for i, size := range []int{30, 0, 200, 1} {
		written := s.write(t, strings.Repeat("f", i+1), size)
		files, want = append(files, written.forms()[i%3]), append(want, s.rows(written)...)
	}
	s.expect(t, want, Reading{Workers: 3}, files...)
	s.expect(t, want, Reading{Workers: 3, SplitSize: 500, BatchSize: 7}, files...)
}

func (s Subject) unusedFields(t *testing.T) {
	written, names := s.write(t, "some", 40, 25), s.Fields.Names()
	choices := [][]string{names}
	for i := range names {
		choices = append(choices, names[i:i+1], slices.Delete(slices.Clone(names), i, i+1))
	}
	for _, unused := range choices {
		s.expect(t, s.rows(written, unused...), Reading{Unused: unused, BatchSize: 16}, written.forms()[0])
	}
}

func (s Subject) suppliedFields(t *testing.T) {
	written, last := s.write(t, "part", 20), s.Fields[len(s.Fields)-1].Name
	got := s.expect(t, s.rows(written, last), Reading{Supplied: []string{last, "absent"}}, written.forms()[0])
	if want := s.Fields[:len(s.Fields)-1]; !slices.Equal(got.Fields, want) {
		t.Errorf("the fields are %v, want %v", got.Fields, want)
	}
}
