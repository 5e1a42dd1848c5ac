package expr

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Caster converts columns to a declared type. A conversion that would change a value makes its record bad.
// It is for one goroutine.
type Caster struct {
	field   string
	stages  []stage
	canFail bool
}

// stage is one step of a conversion. Its result is valid until its next call.
type stage func(in *tuple.Column, faults *tuple.Faults) *tuple.Column

// NewCaster returns the conversion from a type to a declaration, whose name is for messages.
func NewCaster(from tuple.Type, to tuple.Declaration) (*Caster, error) {
	return newCaster(from, to, text.InDeclaration)
}

func newCaster(from tuple.Type, to tuple.Declaration, site text.Site) (*Caster, error) {
	// The parser also checks the declaration.
	parser, err := text.NewParser(to, text.Marks{})
	if err != nil {
		return nil, err
	}
	parser.Site = site
	c := &Caster{field: to.Name}
	if to.Path != "" {
		err, from = c.followPath(from, to.Path), tuple.JSON
	}
	if err == nil {
		err = c.convert(from, to, parser)
	}
	if err != nil && to.Name != "" {
		err = fmt.Errorf("field %q: %w", to.Name, err)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// CanFail reports whether any value could be bad.
func (c *Caster) CanFail() bool { return c.canFail }

// Cast converts a column. Bad rows go to faults and become null. The result must not be changed, is valid
// until the next call or until in changes, and may be in itself.
func (c *Caster) Cast(in *tuple.Column, faults *tuple.Faults) *tuple.Column {
	for _, step := range c.stages {
		in = step(in, faults)
	}
	return in
}

func (c *Caster) convert(from tuple.Type, to tuple.Declaration, parser *text.Parser) error {
	switch t := to.Type; {
	case from == t:
	case from == tuple.String:
		c.read(t, parser)
	case from == tuple.JSON:
		c.stages = append(c.stages, jsonText())
		c.read(t, parser)
	case t == tuple.String:
		c.write(t, text.Append)
	case t == tuple.JSON:
		c.write(t, text.AppendJSON)
	case isQuantity(from) && isQuantity(t):
		c.convertNumber(from, t)
	case isInstant(from) && isInstant(t):
		return c.convertInstant(to)
	case from == tuple.Int && to.Format != "": // such as 20260301, or seconds since 1970
		c.write(tuple.String, text.Append)
		c.read(t, parser)
	case from.IsNumber() && isInstant(t):
		return fmt.Errorf(`cannot convert %s to %s: use fromUnix(n) for seconds since 1970 and fromUnix(n / 1000) for milliseconds, `+
			`or cast an int with a format such as "%%Y%%m%%d"`, from, t)
	case isInstant(from) && t.IsNumber():
		return fmt.Errorf("cannot convert %s to %s: use unix(t) for seconds since 1970", from, t)
	default:
		return fmt.Errorf("cannot convert %s to %s: convert it to a string first, if its text is what you mean", from, t)
	}
	return nil
}

// each adds a stage that converts row by row. convert returns why it cannot, in words that follow the value.
func (c *Caster) each(t tuple.Type, canFail bool, convert func(in, out *tuple.Column, row int, arena *tuple.Arena) (problem string)) {
	out := tuple.NewColumn(t)
	var arena tuple.Arena
	c.canFail = c.canFail || canFail
	c.stages = append(c.stages, func(in *tuple.Column, faults *tuple.Faults) *tuple.Column {
		arena.Reset()
		out.Reset(in.Len())
		out.CopyNulls(in)
		for row := range in.Len() {
			if in.IsNull(row) {
				continue
			}
			if problem := convert(in, out, row, &arena); problem != "" {
				out.SetNull(row)
				faults.Add(row, tuple.BadValue(c.field, string(text.Append(nil, in, row)), problem))
			}
		}
		return out
	})
}

func (c *Caster) write(t tuple.Type, appendValue func(dst []byte, in *tuple.Column, row int) []byte) {
	const usualLength = 64
	c.each(t, false, func(in, out *tuple.Column, row int, arena *tuple.Arena) string {
		room := usualLength
		if in.Type.Storage() == tuple.InStrings {
			room += 2 * len(in.Strings[row])
		}
		out.Strings[row] = arena.Keep(appendValue(arena.Reserve(room), in, row))
		return ""
	})
}

// jsonText is the stage that takes the quotes off json strings. It copies only those with escapes.
func jsonText() stage {
	out := tuple.NewColumn(tuple.String)
	var arena tuple.Arena
	return func(in *tuple.Column, _ *tuple.Faults) *tuple.Column {
		arena.Reset()
		out.Reset(in.Len())
		out.CopyNulls(in)
		for row, value := range in.Strings {
			switch {
			case len(value) < 2 || value[0] != '"' || in.IsNull(row):
			case strings.IndexByte(value, '\\') < 0:
				value = value[1 : len(value)-1]
			default:
				value = arena.Keep(jsonscan.AppendUnquoted(arena.Reserve(len(value)), value))
			}
			out.Strings[row] = value
		}
		return out
	}
}

func (c *Caster) read(t tuple.Type, parser *text.Parser) {
	if t == tuple.String {
		return
	}
	out := tuple.NewColumn(t)
	c.canFail = true
	c.stages = append(c.stages, func(in *tuple.Column, faults *tuple.Faults) *tuple.Column {
		parser.Parse(in, out, faults)
		return out
	})
}

func (c *Caster) followPath(from tuple.Type, path string) error {
	if from != tuple.JSON && from != tuple.String {
		return fmt.Errorf("a path leads into json, and the type here is %s", from)
	}
	if from == tuple.String {
		parser, err := text.NewParser(tuple.Declare(c.field, tuple.JSON), text.Marks{})
		if err != nil {
			return err
		}
		c.read(tuple.JSON, parser)
	}
	for key := range strings.SplitSeq(path, ".") {
		if key == "" {
			return errors.New(`a path is keys with dots between them, as in "user.id"`)
		}
		index, notIndex := strconv.ParseUint(key, 10, 31)
		c.each(tuple.JSON, false, func(in, out *tuple.Column, row int, _ *tuple.Arena) string {
			value, found := jsonscan.Member(in.Strings[row], key)
			if !found && notIndex == nil {
				value, found = jsonscan.Element(in.Strings[row], int(index))
			}
			setJSON(out, row, value, found)
			return ""
		})
	}
	return nil
}

func (c *Caster) convertInstant(to tuple.Declaration) error {
	zone, err := text.LoadZone(to.Zone)
	if err != nil {
		return err
	}
	c.each(to.Type, to.Type == tuple.Date, func(in, out *tuple.Column, row int, _ *tuple.Arena) string {
		v := in.Ints[row]
		if to.Type == tuple.Time {
			out.Ints[row] = startOfDay(v, zone)
		} else if out.Ints[row] = dayOf(v, zone); startOfDay(out.Ints[row], zone) != v {
			return "is not a date, since it has a time of day: set the field to date(t) to drop it"
		}
		return ""
	})
	return nil
}
