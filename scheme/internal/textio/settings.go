// Package textio holds what the text formats share: decoding a file, cutting it into chunks of whole records for
// all workers, passing on batches and bad records with their lines, and gathering written records into blocks.
package textio

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	defaultMaxRecord = 64 << 20
	// largestMaxRecord lets a position in a chunk fit 32 bits.
	largestMaxRecord = 1 << 30
)

// Settings are the options that every text format has.
type Settings struct {
	// Encoding is an IANA name, or "" for UTF-8.
	Encoding string
	// MaxRecord is the most bytes in a record, or 0 for the default.
	MaxRecord int64
}

// Validate reports settings that are wrong.
func (s Settings) Validate() error {
	if s.MaxRecord < 0 || s.MaxRecord > largestMaxRecord {
		return fmt.Errorf("maxRecord must be from 1B to 1GB, not %d bytes", s.MaxRecord)
	}
	_, err := findEncoding(s.Encoding)
	return err
}

// ValidateSink reports settings that cannot be honoured in writing.
func (s Settings) ValidateSink() error {
	if found, err := findEncoding(s.Encoding); err != nil || found != nil {
		return cmp.Or(err, fmt.Errorf("text is always written as UTF-8: remove encoding %q from the sink", s.Encoding))
	}
	return s.Validate()
}

// Description builds the result of a Scheme's String.
type Description struct{ strings.Builder }

// Describe starts the description of a format.
func (s Settings) Describe(format string) *Description {
	d := &Description{}
	d.WriteString(format)
	d.Text("encoding", s.Encoding)
	d.Add(s.MaxRecord != 0, "maxRecord=%d", s.MaxRecord)
	return d
}

// Add describes an option, if it is set.
func (d *Description) Add(set bool, format string, values ...any) {
	if set {
		fmt.Fprintf(d, " "+format, values...)
	}
}

// Text describes an option that is set unless it is empty.
func (d *Description) Text(name, value string) { d.Add(value != "", "%s=%q", name, value) }

// Last returns the options that count among those given to a format.
func Last[Options any](given []Options) (last Options) {
	if len(given) > 0 {
		last = given[len(given)-1]
	}
	return last
}
