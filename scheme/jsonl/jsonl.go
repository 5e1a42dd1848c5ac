// Package jsonl reads and writes JSON Lines: one object on each line.
package jsonl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Options are the format's options. All of them are for reading.
type Options struct {
	// Fields picks the values to read, by key or by Path, and gives their types.
	// Without it, the whole input is read once more to find its keys and their types.
	Fields []tuple.Declaration
	// Encoding is an IANA name. The default is UTF-8.
	Encoding string
	// MaxRecord is the most bytes in a line. The default is 64 MB.
	MaxRecord int64
	// Sample, if not 0, finds undeclared fields in only about that many bytes, for a quick look. A later key is then left
	// out, and a later value of another type is a bad record.
	Sample int64
}

// Scheme returns the format with those options. If several are given, the last counts.
func Scheme(options ...Options) scheme.Scheme {
	o := textio.Last(options)
	return &format{declared: slices.Clone(o.Fields), sample: o.Sample, settings: textio.Settings{Encoding: o.Encoding, MaxRecord: o.MaxRecord}}
}

type format struct {
	declared []tuple.Declaration
	settings textio.Settings
	sample   int64
	// earlier has the fields of records that an earlier run read.
	earlier tuple.Fields
}

func (f *format) String() string {
	d := f.settings.Describe("jsonl")
	d.Add(len(f.declared) > 0, "fields=%v", f.declared)
	d.Add(f.sample > 0, "sample=%d", f.sample)
	return d.String()
}

func (f *format) Extension() string { return ".jsonl" }

func (f *format) Declared() []tuple.Declaration { return f.declared }

func (f *format) Survey() string {
	if len(f.declared) > 0 {
		return ""
	}
	return "find the fields and their types"
}

func (f *format) Validate() error {
	for _, d := range f.declared {
		if d.Path != "" && slices.Contains(pathOf(d), "") {
			return fmt.Errorf("field %q: path %q must be keys with one dot between them, such as user.id", d.Name, d.Path)
		}
	}
	return cmp.Or(f.settings.Validate(), textio.ValidateDeclarations(f.declared, text.Marks{}))
}

// pathOf returns the keys that lead to a field's value.
func pathOf(d tuple.Declaration) []string {
	if d.Path == "" {
		return []string{d.Name}
	}
	return strings.Split(d.Path, ".")
}

func (f *format) Open(ctx context.Context, probe scheme.Probe) (scheme.Layout, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	declared := textio.Without(f.declared, probe.Supplied)
	if len(declared) > 0 {
		return &layout{declared: declared, settings: f.settings, byHand: true}, nil
	}
	inferred, err := f.infer(ctx, probe)
	if err != nil {
		return nil, err
	}
	return &layout{declared: textio.Without(inferred, probe.Supplied), settings: f.settings}, nil
}
