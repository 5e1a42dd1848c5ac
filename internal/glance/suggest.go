package glance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// suggestion is a declaration that fits all of a field's values that were seen.
type suggestion struct {
	tuple.Declaration
	// Doubt says what the values left open.
	Doubt string
}

// notation is how a file writes its values, beyond their types.
type notation struct {
	NullValues []string
	text.Marks
}

var (
	nullSpellings = []string{"NA", "N/A", "n/a", "NULL", "null", "None", `\N`, "-"}
	dayFormats    = []string{"%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%b %d, %Y"}
)

// logTime is how web servers write a time.
const logTime = "%d/%b/%Y:%H:%M:%S %z"

// suggestForTyped is for a format with types of its own, among whose strings only times are looked for.
func (r *Records) suggestForTyped() (suggestions []suggestion) {
	for i, f := range r.Fields {
		switch values := r.values(i); {
		case f.Name == "": // No flow file can name it.
		case f.Type == tuple.String && len(values) > 0:
			suggestions = append(suggestions, suggestInstant(f.Name, values))
		default:
			suggestions = append(suggestions, suggestion{Declaration: tuple.Declare(f.Name, f.Type)})
		}
	}
	return suggestions
}

// suggestForText is for CSV, with a source's options.
func (r *Records) suggestForText(options map[string]string) (suggestions []suggestion, written notation) {
	values, nulls := make([][]string, len(r.Fields)), make([][]string, len(r.Fields))
	for i := range r.Fields {
		values[i], nulls[i] = r.spelt(i)
	}
	mark := func(option string) rune { return append([]rune(options[option]), 0)[0] }
	marks, settled := settleMarks(values, text.Marks{Decimal: mark("decimal"), Thousands: mark("thousands")})
	for i, f := range r.Fields {
		s := suggestion{Declaration: tuple.Declare(f.Name, f.Type)}
		n, areNumbers := numbersIn(values[i], marks)
		switch {
		case f.Type != tuple.String || len(values[i]) == 0:
		// Where commas part the values, a point is seldom anything but the decimal mark.
		case !settled && isAmbiguous(values[i]) && (!areNumbers || options["delimiter"] == ";"):
			s.Doubt = `a number, but which mark is decimal, and which is thousands?`
		case areNumbers:
			s.Type = firstFitting(n.types(), marks, values[i])
		default:
			if s.Type = firstFitting([]tuple.Type{tuple.Bool}, marks, values[i]); s.Type == tuple.String {
				s = suggestInstant(f.Name, values[i])
			}
		}
		if s.Type != f.Type {
			written.NullValues = append(written.NullValues, nulls[i]...)
		}
		if s.Type.IsNumber() && n.grouped {
			written.Thousands = marks.Thousands
		}
		suggestions = append(suggestions, s)
	}
	if marks.Decimal == ',' {
		written.Decimal = ','
	}
	written.NullValues = slices.Compact(slices.Sorted(slices.Values(written.NullValues)))
	return suggestions, written
}

// spelt returns a field's values without their blanks, and apart from those, its spellings of null.
func (r *Records) spelt(field int) (values, nulls []string) {
	for _, v := range r.values(field) {
		if slices.Contains(nullSpellings, v) {
			nulls = append(nulls, v)
		} else if v = strings.TrimSpace(v); v != "" {
			values = append(values, v)
		}
	}
	return values, nulls
}

func firstFitting(types []tuple.Type, marks text.Marks, values []string) tuple.Type {
	for _, t := range types {
		if fits(tuple.Declare("", t), marks, values) {
			return t
		}
	}
	return tuple.String
}

func suggestInstant(name string, values []string) suggestion {
	s := suggestion{Declaration: tuple.Declare(name, tuple.String)}
	switch found := slices.DeleteFunc(instantTypes(name), func(d tuple.Declaration) bool { return !fits(d, text.Marks{}, values) }); {
	case len(found) > 1 && found[0].Format != "":
		s.Doubt = fmt.Sprintf("a %s, but is its format %q or %q?", found[0].Type, found[0].Format, found[1].Format)
	case len(found) > 0:
		s.Declaration = found[0]
	}
	return s
}

func instantTypes(name string) []tuple.Declaration {
	candidates := []tuple.Declaration{tuple.Declare(name, tuple.Date), tuple.Declare(name, tuple.Time), {Name: name, Type: tuple.Time, Format: logTime}}
	for _, day := range dayFormats {
		candidates = append(candidates, tuple.Declaration{Name: name, Type: tuple.Date, Format: day},
			tuple.Declaration{Name: name, Type: tuple.Time, Format: day + " %H:%M"}, tuple.Declaration{Name: name, Type: tuple.Time, Format: day + " %H:%M:%S"})
	}
	return candidates
}

func fits(d tuple.Declaration, marks text.Marks, values []string) bool {
	parser, err := text.NewParser(d, marks)
	if err != nil {
		return false
	}
	out := tuple.NewColumn(d.Type)
	out.Reset(1)
	return !slices.ContainsFunc(values, func(v string) bool { return parser.ParseValue(v, out, 0) != nil })
}
