package glance

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Suggestion is a declaration that fits all of a field's values that were seen.
type Suggestion struct {
	tuple.Declaration
	// Doubt says what the values left open.
	Doubt string
}

// Reading is how a file writes its values, beyond their types.
type Reading struct {
	NullValues []string
	// Decimal is the mark, if that is not a point.
	Decimal rune
}

var (
	nullSpellings = []string{"NA", "N/A", "n/a", "NULL", "null", "None", `\N`, "-"}
	// An identifier keeps its zeros and its plus, and so stays a string.
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)?(?:[.,](\d+))?([eE][-+]?\d+)?$`)
	dayFormats  = []string{"%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%b %d, %Y"}
)

// logTime is how web servers write a time.
const logTime = "%d/%b/%Y:%H:%M:%S %z"

// Suggest returns a declaration for each field. Only a format of plain text has numbers and nulls among its strings.
func (r *Records) Suggest(plainText bool) (suggestions []Suggestion, reading Reading) {
	if plainText && r.numberFields(",") > 0 && r.numberFields(".") == 0 {
		reading.Decimal = ','
	}
	for i, f := range r.Fields {
		s := Suggestion{Declaration: tuple.Declare(f.Name, f.Type)}
		if values, nulls := r.spelt(i, plainText); f.Type == tuple.String && len(values) > 0 {
			if s = suggest(f.Name, values, reading.Decimal, plainText); s.Type != tuple.String {
				reading.NullValues = append(reading.NullValues, nulls...)
			}
		}
		suggestions = append(suggestions, s)
	}
	slices.Sort(reading.NullValues)
	reading.NullValues = slices.Compact(reading.NullValues)
	return suggestions, reading
}

// spelt returns a field's values without their blanks, and apart from those, its spellings of null.
func (r *Records) spelt(field int, plainText bool) (values, nulls []string) {
	for _, v := range r.values(field) {
		if plainText && slices.Contains(nullSpellings, v) {
			nulls = append(nulls, v)
		} else if v = strings.TrimSpace(v); v != "" {
			values = append(values, v)
		}
	}
	return values, nulls
}

// numberFields counts the fields of numbers in which that mark can only be the decimal one.
func (r *Records) numberFields(mark string) (count int) {
	for i := range r.Fields {
		values, _ := r.spelt(i, true)
		if isDecimalMark(values, mark) && !slices.ContainsFunc(values, func(v string) bool { return !plainNumber.MatchString(v) }) {
			count++
		}
	}
	return count
}

// isDecimalMark rules out 1,234, which may as well be a thousand and more.
func isDecimalMark(values []string, mark string) bool {
	return slices.ContainsFunc(values, func(v string) bool {
		_, places, has := strings.Cut(v, mark)
		return has && (len(places) != 3 || mark == ".")
	})
}

func suggest(name string, values []string, decimal rune, plainText bool) Suggestion {
	fitting := func(candidates ...tuple.Declaration) []tuple.Declaration {
		return slices.DeleteFunc(candidates, func(d tuple.Declaration) bool { return !fits(d, text.Marks{Decimal: decimal}, values) })
	}
	var found []tuple.Declaration
	if plainText {
		found = fitting(append(numberTypes(name, values), tuple.Declare(name, tuple.Bool))...)
	}
	if len(found) > 0 {
		return Suggestion{Declaration: found[0]}
	}
	switch found = fitting(instantTypes(name)...); {
	case len(found) == 0:
		return Suggestion{Declaration: tuple.Declare(name, tuple.String)}
	case len(found) > 1 && found[0].Format != "":
		doubt := fmt.Sprintf("a %s, but is its format %q or %q?", found[0].Type, found[0].Format, found[1].Format)
		return Suggestion{Declaration: tuple.Declare(name, tuple.String), Doubt: doubt}
	}
	return Suggestion{Declaration: found[0]}
}

// numberTypes returns the types that could hold the values without loss, best first.
func numberTypes(name string, values []string) (candidates []tuple.Declaration) {
	const floatDigits, moneyPlaces = 17, 4
	least, most, digits, exponent := tuple.MaxPrecision, 0, 0, false
	for _, v := range values {
		parts := plainNumber.FindStringSubmatch(v)
		if parts == nil {
			return nil
		}
		least, most, exponent = min(least, len(parts[2])), max(most, len(parts[2])), exponent || parts[3] != ""
		digits = max(digits, len(strings.TrimLeft(parts[1]+parts[2], "0")))
	}
	switch {
	case most == 0 && !exponent:
		return []tuple.Declaration{tuple.Declare(name, tuple.Int)}
	case least == most && most > 1 && most <= moneyPlaces && !exponent:
		candidates = append(candidates, tuple.Declare(name, tuple.Decimal(18, uint8(most))))
	}
	if digits <= floatDigits {
		return append(candidates, tuple.Declare(name, tuple.Float))
	}
	return append(candidates, tuple.Declare(name, tuple.Decimal(tuple.MaxPrecision, uint8(min(most, tuple.MaxPrecision)))))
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
