// Package csv reads and writes comma- and tab-separated values, as RFC 4180 has them and as people save them.
package csv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// NoQuote, as Options.Quote, makes quotes ordinary text.
const NoQuote = "none"

// Options are the format's options. The zero value reads and writes RFC 4180 with a header.
type Options struct {
	// Fields declares the types of columns, which are otherwise strings. With NoHeader it lists all of them in order.
	Fields []tuple.Declaration
	// Delimiter separates values. If it is not set, a header that suggests another is an error.
	Delimiter string
	// Quote is one ASCII character, or NoQuote. The default is the double quote.
	Quote string
	// NoHeader is true if files have no row of names.
	NoHeader bool
	// Skip is the number of lines above each file's header. If it is nil, a title there is an error.
	Skip *int
	// Comment starts the lines that are passed over.
	Comment string
	// NullValues are spellings of null, beside an empty value without quotes.
	NullValues []string
	// Decimal and Thousands are the marks in numbers. The defaults are "." and none.
	Decimal, Thousands string
	// Union reads files whose columns differ. A column that a file lacks is null.
	Union bool
	// KeepEmptyRows reads a row of only separators as a record of nulls.
	KeepEmptyRows bool
	// Encoding is an IANA name. The default is UTF-8.
	Encoding string
	// MaxRecord is the most bytes in a record. The default is 64 MB.
	MaxRecord int64
	// Spreadsheet writes a byte-order mark, and an apostrophe before each string that would run as a formula.
	Spreadsheet bool
}

// Scheme returns the comma-separated format with those options. If several are given, the last counts.
func Scheme(options ...Options) scheme.Scheme { return newFormat("csv", ",", textio.Last(options)) }

// TSV is Scheme with a tab as the default delimiter.
func TSV(options ...Options) scheme.Scheme { return newFormat("tsv", "\t", textio.Last(options)) }

type format struct {
	Options
	name     string
	syntax   syntax
	settings textio.Settings
	// earlier has the fields of records that an earlier run read.
	earlier tuple.Fields
}

func newFormat(name, delimiter string, o Options) *format {
	o.Fields, o.NullValues = slices.Clone(o.Fields), slices.Clone(o.NullValues)
	if o.Skip != nil {
		o.Skip = new(*o.Skip)
	}
	if o.Delimiter == `\t` { // as YAML leaves it outside double quotes
		o.Delimiter = "\t"
	}
	s := syntax{delimiter: cmp.Or(o.Delimiter, delimiter), comment: o.Comment, newline: '\n'}
	if o.Quote != NoQuote {
		s.quote = cmp.Or(o.Quote, `"`)
	}
	return &format{Options: o, name: name, syntax: s, settings: textio.Settings{Encoding: o.Encoding, MaxRecord: o.MaxRecord}}
}

func (f *format) Extension() string { return "." + f.name }

func (f *format) Declared() []tuple.Declaration { return f.Fields }

func (f *format) Survey() string {
	if f.Quote == NoQuote {
		return ""
	}
	return "find which splits start inside quotes"
}

func (f *format) String() string {
	d := f.settings.Describe(f.name)
	d.Add(len(f.Fields) > 0, "fields=%v", f.Fields)
	d.Text("delimiter", f.Delimiter)
	d.Text("quote", f.Quote)
	d.Add(f.NoHeader, "header=false")
	d.Add(f.Skip != nil, "skip=%d", f.skipped())
	d.Text("comment", f.Comment)
	d.Add(len(f.NullValues) > 0, "nullValues=%q", f.NullValues)
	d.Text("decimal", f.Decimal)
	d.Text("thousands", f.Thousands)
	d.Add(f.Union, "union=true")
	d.Add(f.KeepEmptyRows, "emptyRows=keep")
	d.Add(f.Spreadsheet, "spreadsheet=true")
	return d.String()
}

func (f *format) skipped() int {
	if f.Skip == nil {
		return 0
	}
	return *f.Skip
}

func (f *format) marks() text.Marks {
	first := func(mark string) rune {
		for _, r := range mark {
			return r
		}
		return 0
	}
	return text.Marks{Decimal: first(f.Decimal), Thousands: first(f.Thousands)}
}

func (f *format) Validate() error {
	s := f.syntax
	unusable := "\r\n" + s.quote
	switch {
	case len(s.quote) > 1 || s.quote != "" && (s.quote[0] <= ' ' || s.quote[0] >= utf8.RuneSelf):
		return fmt.Errorf("quote must be one ASCII character or %q, not %q", NoQuote, f.Quote)
	case strings.ContainsAny(s.delimiter, unusable) || !utf8.ValidString(s.delimiter):
		return fmt.Errorf("delimiter %q must be text without a quote or a line break", s.delimiter)
	case len(s.delimiter) > 1 && strings.ContainsFunc(s.delimiter, isASCIILetter):
		return fmt.Errorf(`delimiter %q is a word: give the character itself, such as ";" or "\t"`, s.delimiter)
	case strings.ContainsAny(s.comment, unusable+s.delimiter):
		return fmt.Errorf("comment %q must not hold a quote, a line break or the delimiter", s.comment)
	case f.skipped() < 0:
		return errors.New("skip must not be negative")
	case utf8.RuneCountInString(f.Decimal) > 1:
		return fmt.Errorf("decimal must be one character, not %q", f.Decimal)
	case utf8.RuneCountInString(f.Thousands) > 1:
		return fmt.Errorf("thousands must be one character, not %q", f.Thousands)
	}
	for _, d := range f.Fields {
		if d.Path != "" {
			return fmt.Errorf("field %q: path is for the jsonl format, not %s", d.Name, f.name)
		}
	}
	if err := cmp.Or(f.marks().Validate(), f.settings.Validate()); err != nil {
		return err
	}
	return textio.ValidateDeclarations(f.Fields, f.marks())
}

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
