// Package text converts weir's values from and to text, the same way for every format and function.
//
// Reading is strict: text that could mean two things, or that does not fit its type exactly, is an error that
// says what to set. Dates and times lie in the years 1 to 9999.
package text

import (
	"encoding/base64"
	"fmt"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/tuple"
)

// Parser reads one declared field from text. It is for one goroutine.
type Parser struct {
	// Site decides what errors tell the user to change. It may be set before the first value is read.
	Site Site

	field  string
	typ    tuple.Type
	marks  Marks
	zone   *Zone
	layout *Layout // nil for ISO 8601

	// These are reused for each column.
	arena  tuple.Arena
	left   []int32
	digits []int64
	places []uint8
}

// NewParser checks a declaration and returns its Parser.
func NewParser(d tuple.Declaration, m Marks) (*Parser, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	p := &Parser{field: d.Name, typ: d.Type, marks: m}
	if err := p.declare(d); err != nil {
		if d.Name == "" {
			return nil, err
		}
		return nil, fmt.Errorf("field %q: %w", d.Name, err)
	}
	return p, nil
}

func (p *Parser) declare(d tuple.Declaration) (err error) {
	if err := d.Type.Validate(); err != nil {
		return err
	}
	if d.Type != tuple.Date && d.Type != tuple.Time && (d.Format != "" || d.Zone != "") {
		return fmt.Errorf("format and zone are only for a date or a time, and its type is %s", d.Type)
	}
	if p.zone, err = LoadZone(d.Zone); err != nil || d.Format == "" {
		return err
	}
	if p.layout, err = NewLayout(d.Format); err != nil {
		return err
	}
	return p.layout.checkReadable()
}

// Parse fills out, another column, with the strings of in as values of the declared type. Null rows stay null,
// and so do blank ones unless the type is string. Bad rows become null and go to faults.
// Strings in out are valid as long as those of in are, and until the next call.
func (p *Parser) Parse(in, out *tuple.Column, faults *tuple.Faults) {
	out.Reset(len(in.Strings))
	out.CopyNulls(in)
	p.arena.Reset()
	p.left = p.parseCommon(p.left[:0], in, out)
	for _, row := range p.left {
		if in.IsNull(int(row)) {
			continue
		}
		if err := p.ParseValue(in.Strings[row], out, int(row)); err != nil {
			faults.Add(int(row), err)
		}
	}
}

// ParseValue is Parse for one row of out, which must exist and not be null yet. A bad value makes it null.
// A string that it stores is valid as long as s is, and until the next call of Parse.
func (p *Parser) ParseValue(s string, out *tuple.Column, row int) error {
	if p.typ == tuple.String {
		out.Strings[row] = s
		return nil
	}
	value := trim(s)
	if value == "" || value == "null" && p.typ == tuple.JSON {
		out.SetNull(row)
		return nil
	}
	var why problem
	switch p.typ.Kind {
	case tuple.KindInt:
		out.Ints[row], why = p.marks.readInt(value)
	case tuple.KindFloat:
		out.Floats[row], why = p.marks.readFloat(value)
	case tuple.KindDecimal:
		out.Decimals[row], why = p.marks.readDecimal(value, p.typ)
	case tuple.KindBool:
		out.Bools[row], why = readBool(value)
	case tuple.KindDate:
		out.Ints[row], why = p.readDate(value)
	case tuple.KindTime:
		out.Ints[row], why = p.readTime(value)
	case tuple.KindBytes:
		out.Strings[row], why = p.readBytes(value)
	default:
		out.Strings[row], why = p.readJSON(value)
	}
	if why == "" {
		return nil
	}
	out.SetNull(row)
	return tuple.BadValue(p.field, s, p.explain(value, why))
}

func (p *Parser) readMoment(s string) (moment, problem) {
	if p.layout != nil {
		return p.layout.read(s, p.zone)
	}
	return readISO(s)
}

func (p *Parser) readDate(s string) (int64, problem) {
	m, why := p.readMoment(s)
	if why != "" {
		return 0, why
	}
	if m.clock != 0 && p.layout == nil {
		return 0, hasClock
	}
	return m.days, ""
}

func (p *Parser) readTime(s string) (int64, problem) {
	m, why := p.readMoment(s)
	if why != "" {
		return 0, why
	}
	return m.instant(p.zone)
}

func readBool(s string) (bool, problem) {
	c := cursor{rest: s}
	yes := c.skip('1') || c.skipFolded("true") || c.skipFolded("yes")
	if (yes || c.skip('0') || c.skipFolded("false") || c.skipFolded("no")) && c.rest == "" {
		return yes, ""
	}
	return false, "is not a bool: write true or false, yes or no, or 1 or 0"
}

func (p *Parser) readBytes(s string) (string, problem) {
	decoded, err := base64.StdEncoding.AppendDecode(p.arena.Reserve(len(s)), tuple.ViewBytes(s))
	if err != nil {
		return "", "is not bytes: write them in standard base64, with its padding"
	}
	return p.arena.Keep(decoded), ""
}

func (p *Parser) readJSON(s string) (string, problem) {
	compact, err := jsonscan.AppendCompact(p.arena.Reserve(len(s)), s)
	if err != nil {
		return "", problem("is not json: " + err.Error())
	}
	return p.arena.Keep(compact), ""
}
