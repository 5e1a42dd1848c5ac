package exec

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Trap takes bad records.
type Trap struct {
	Output Output
	Limit  Limit
	// Where describes the tap.
	Where string
}

// TrapFields are those of a trap's records. Those that come straight from a source have a file and a line. bytes is set where text that is
// not UTF-8 had to be changed to go into record.
var TrapFields = tuple.Fields{
	{Name: "pipe", Type: tuple.String}, {Name: "error", Type: tuple.String}, {Name: "record", Type: tuple.JSON},
	{Name: "file", Type: tuple.String}, {Name: "line", Type: tuple.Int}, {Name: "bytes", Type: tuple.Bytes},
}

// BadRecordError is a bad record that no trap covered.
type BadRecordError struct {
	// Pipe is the name of the source or pipe, and Step is where the step that refused the record was written.
	Pipe string
	Step tuple.Place
	// Place is where the record was read, if it still knew.
	Place tuple.Place
	// Record is the record as JSON: a source's raw text, or else an object of the fields in use.
	Record string
	Err    error
}

func (e *BadRecordError) Error() string {
	return e.describe() + fmt.Sprintf("; to set bad records aside instead, give %q a trap", e.Pipe)
}

func (e *BadRecordError) describe() string {
	if e.Place.File != "" {
		return fmt.Sprintf("%s: %v (in %q, %s)", e.Place, e.Err, e.Pipe, e.Step)
	}
	const most = 300
	record := e.Record
	if len(record) > most {
		record = strings.ToValidUTF8(record[:most], "") + "..."
	}
	return fmt.Sprintf("%s: %v (in %q, for the record %s)", e.Step, e.Err, e.Pipe, record)
}

func (e *BadRecordError) Unwrap() error { return e.Err }

// badRecord is one on its way to a trap.
type badRecord struct {
	err  error
	json []byte
	// invalid is text of the record that is not UTF-8.
	invalid string
	// place is set for a record that comes straight from a source. The others' can be asked for.
	place  tuple.Place
	locate func() tuple.Place
}

func (w *worker) rejectRaw(e *element, place tuple.Place, raw string, reason error) error {
	bad := badRecord{err: reason, json: text.AppendQuoted(nil, raw), place: place, locate: func() tuple.Place { return place }}
	if !utf8.ValidString(raw) {
		bad.invalid = raw
	}
	return w.lose(e, bad)
}

// rejectInput reports bad records among those that reached an element through one of its inputs.
func (w *worker) rejectInput(e *element, port int, b *tuple.Batch, faults *tuple.Faults) error {
	if faults.Len() == 0 {
		return nil
	}
	return w.reject(e, w.run.input(e, port).Fields, e.Needs[port], b, faults)
}

// reject reports bad records, with those of their fields that are shown, or all that are set if shown is nil.
func (w *worker) reject(e *element, fields tuple.Fields, shown []bool, b *tuple.Batch, faults *tuple.Faults) error {
	for _, fault := range faults.All() {
		bad := badRecord{err: fault.Err, json: []byte{'{'}, locate: func() tuple.Place { return b.Locate(fault.Row) }}
		if e.straight {
			bad.place = bad.locate()
		} else if e.restored {
			bad.locate = func() tuple.Place { return tuple.Place{} }
		}
		for i, c := range b.Columns {
			if c == nil || shown != nil && !shown[i] || tuple.IsHidden(fields[i].Name) {
				continue
			}
			if len(bad.json) > 1 {
				bad.json = append(bad.json, ',')
			}
			bad.json = text.AppendJSON(append(text.AppendQuoted(bad.json, fields[i].Name), ':'), c, fault.Row)
			if c.Type == tuple.String && bad.invalid == "" && !c.IsNull(fault.Row) && !utf8.ValidString(c.Strings[fault.Row]) {
				bad.invalid = c.Strings[fault.Row]
			}
		}
		bad.json = append(bad.json, '}')
		if err := w.lose(e, bad); err != nil {
			return err
		}
	}
	return nil
}

// lose is the one way out for every bad record.
func (w *worker) lose(e *element, bad badRecord) error {
	if w.repeated || w.run.job.Task != nil && w.run.job.Task.Rehearsal {
		return nil
	}
	p := e.pipe
	if p.example.Load() == nil || p.trap == nil {
		failure := &BadRecordError{Pipe: p.name, Step: e.Place, Place: bad.locate(), Record: string(bad.json), Err: bad.err}
		if p.trap == nil {
			return failure
		}
		p.example.CompareAndSwap(nil, failure)
	}
	e.lost.Add(1)
	if limit := p.trap.Limit; p.lost.Add(1) > limit.records && limit.unit == inRecords {
		return p.tally().Check(limit)
	}
	writer, err := w.trapWriter(p.trap.Output)
	if err != nil {
		return err
	}
	if err := writer.write(p.name, bad); err != nil {
		return fmt.Errorf("writing to the trap %s: %w", p.trap.Where, err)
	}
	if writer.writer.Full() {
		return w.flush(writer.writer)
	}
	return nil
}

type trapWriter struct {
	writer tap.Writer
	batch  *tuple.Batch
	faults tuple.Faults
}

func (w *worker) trapWriter(output Output) (*trapWriter, error) {
	if w.traps[output] == nil {
		writer, err := output.NewWriter()
		if err != nil {
			return nil, err
		}
		w.traps[output] = &trapWriter{writer: writer, batch: tuple.NewBatch(TrapFields, nil)}
		w.onFinish(func() error { return w.flush(writer) })
	}
	return w.traps[output], nil
}

func (t *trapWriter) write(pipe string, bad badRecord) error {
	valid := func(s string) string { return strings.ToValidUTF8(s, string(utf8.RuneError)) }
	t.batch.Reset(1)
	c := t.batch.Columns
	c[0].Strings[0], c[1].Strings[0], c[2].Strings[0] = valid(pipe), valid(bad.err.Error()), tuple.View(bad.json)
	c[3].Strings[0], c[4].Ints[0], c[5].Strings[0] = valid(bad.place.File), bad.place.Line, bad.invalid
	for i, absent := range []bool{3: bad.place.File == "", 4: bad.place.Line == 0, 5: bad.invalid == ""} {
		if absent {
			c[i].SetNull(0)
		}
	}
	t.faults.Reset()
	if err := t.writer.Write(t.batch, &t.faults); err != nil || t.faults.Len() == 0 {
		return err
	}
	return t.faults.All()[0].Err
}
