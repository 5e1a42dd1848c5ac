// Package lines reads a text file as one string for each line, and writes records as lines with tabs between their fields.
package lines

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

// Field is the name of the field that holds the line.
const Field = "line"

// Options are the format's options. All of them are for reading.
type Options struct {
	// Offset names an int field, before the line, for the line's byte offset in its unpacked file.
	Offset string
	// Encoding is an IANA name. The default passes the bytes on as they are.
	Encoding string
	// MaxRecord is the most bytes in a line. The default is 64 MB.
	MaxRecord int64
}

// Scheme returns the format with those options. If several are given, the last counts.
func Scheme(options ...Options) scheme.Scheme {
	o := textio.Last(options)
	return lines{offset: o.Offset, settings: textio.Settings{Encoding: o.Encoding, MaxRecord: o.MaxRecord}}
}

type lines struct {
	offset   string
	settings textio.Settings
}

func (l lines) String() string {
	d := l.settings.Describe("lines")
	d.Text("offset", l.offset)
	return d.String()
}

func (lines) Extension() string { return ".txt" }

func (l lines) Validate() error {
	if l.offset == Field {
		return fmt.Errorf("offset cannot be named %q, as the line is", Field)
	}
	return l.settings.Validate()
}

func (l lines) Open(_ context.Context, probe scheme.Probe) (scheme.Layout, error) {
	fields := tuple.Fields{{Name: Field, Type: tuple.String}}
	if l.offset != "" {
		fields = slices.Insert(fields, 0, tuple.Field{Name: l.offset, Type: tuple.Int})
	}
	fields = slices.DeleteFunc(fields, func(f tuple.Field) bool { return slices.Contains(probe.Supplied, f.Name) })
	return layout{fields: fields, settings: l.settings}, l.Validate()
}

func (l lines) Cut(ctx context.Context, file scheme.File, from scheme.Position, final bool) (scheme.Cut, error) {
	return l.settings.Cut(ctx, file, from, final, (*textio.Input).DetectNewline)
}

func (l lines) Format(target scheme.Target) (scheme.Format, error) {
	if err := l.settings.ValidateSink(); err != nil {
		return nil, err
	}
	return textio.NewFormat(target, nil, newWriter(target.Fields).appendRecords), nil
}
