package text

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/tuple"
)

// Site is where a user asked for a conversion, and so what an error can tell them to change.
type Site uint8

// The sites of a conversion.
const (
	InDeclaration Site = iota // which has a type, a format and a zone
	InCSV                     // a declaration, beside the options decimal, thousands and nullValues
	InExpression
)

// problem says why text cannot be read, in words that follow the value in a sentence. It is empty if all is well.
type problem string

// These problems have a remedy that depends on the Site, so explain finishes them.
const (
	notANumber   problem = "is not a number"
	unclearPoint problem = "has a point that may mark thousands"
	hasFraction  problem = "is not an int"
	beyondInt    problem = "is too large for an int"
	notISO       problem = "is not in ISO 8601"
	hasClock     problem = "is not a date, since it has a time of day"
	beyondUnix   problem = outOfYears + ", as %s counts seconds"
	foreignZone  problem = "names a zone that is not in force then"
)

var nullSpellings = []string{
	"null", "(null)", "nil", "none", "na", "n/a", "nan", `\n`, "-", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?",
}

// explain words the problem with s, and what to do about it.
func (p *Parser) explain(s string, why problem) string {
	isNot := "is not " + withArticle(p.typ)
	if slices.Contains(nullSpellings, strings.ToLower(s)) {
		return isNot + ": if it stands for a missing value, " + p.optionOr("list it in the source's nullValues", fmt.Sprintf("s == %q ? nil : s", s))
	}
	var remedy string
	switch why {
	case notANumber:
		return isNot + cmp.Or(p.otherMarks(s), p.otherSigns(s))
	case unclearPoint:
		return isNot + ": if the point marks thousands, " + p.optionOr(`give the source thousands: "." and decimal: ","`, `replace(s, ".", "")`) +
			"; if not, " + p.declareOr("the field as float or as a decimal with places", "float(s)")
	case hasFraction:
		remedy = p.declareOr("the field as float or decimal", "float(s)") + " to keep its fraction"
	case beyondInt:
		remedy = p.declareOr("the field as decimal(38,0), float or string", "decimal(s, 38, 0) or float(s)")
	case notISO:
		sample := "2026-03-01"
		if p.typ == tuple.Time {
			sample += "T09:30:00Z"
		}
		return isNot + " in ISO 8601 (" + sample + "): " + p.otherFormats(s)
	case hasClock:
		remedy = p.declareOr("the field as time", "date(time(s))")
	case beyondUnix:
		remedy = p.unixFractions(s)
	case foreignZone:
		return string(why) + " in " + p.zone.String() + ": " + p.declareOr("the field's zone", "parseTime(s, format, zone)")
	}
	if remedy == "" {
		return string(why)
	}
	return string(why) + ": " + remedy
}

func (p *Parser) declareOr(declaration, expression string) string {
	if p.Site == InExpression {
		return "write " + expression
	}
	return "declare " + declaration
}

// optionOr chooses between an option of CSV and an expression that tidies the text.
func (p *Parser) optionOr(option, tidied string) string {
	if p.Site == InCSV {
		return option
	}
	return p.convert(tidied)
}

func (p *Parser) convert(tidied string) string {
	if p.Site == InExpression {
		return "convert " + tidied
	}
	return "read the field as a string s, and convert " + tidied
}

func withArticle(t tuple.Type) string {
	switch t {
	case tuple.Int:
		return "an int"
	case tuple.Bytes, tuple.JSON:
		return t.String()
	}
	return "a " + t.String()
}

// otherMarks names the marks under which s would be a number.
func (p *Parser) otherMarks(s string) string {
	m := p.marks
	var options, tidied []string
	for _, point := range []rune{rune(m.point()), '.' + ',' - rune(m.point())} {
		for _, thousands := range "\x00" + thousandsMarks {
			other := Marks{Decimal: point, Thousands: thousands}
			// The option takes a space for any kind of space, which replace does not.
			if _, ok := other.split(s); ok && other.Validate() == nil && (p.Site == InCSV || thousands != ' ' || strings.Contains(s, " ")) {
				options, tidied = append(options, other.asOptions(m)), append(tidied, other.asReplacements())
				break
			}
		}
	}
	switch {
	case len(options) > 0:
		return ": if that is how its numbers are written, " + p.optionOr("give the source "+strings.Join(options, ", or "), strings.Join(tidied, ", or "))
	case m.Thousands != 0 && strings.ContainsRune(s, m.Thousands):
		return fmt.Sprintf(": the thousands mark %q belongs between groups of three digits", string(m.Thousands))
	}
	return ""
}

func (m Marks) asOptions(current Marks) string {
	var options []string
	if m.point() != current.point() {
		options = append(options, fmt.Sprintf("decimal: %q", string(m.Decimal)))
	}
	if m.Thousands != 0 && m.Thousands != current.Thousands {
		options = append(options, fmt.Sprintf("thousands: %q", string(m.Thousands)))
	}
	return strings.Join(options, " and ")
}

func (m Marks) asReplacements() string {
	tidied := "s"
	if m.Thousands != 0 {
		tidied = fmt.Sprintf(`replace(s, %q, "")`, string(m.Thousands))
	}
	if m.point() == ',' {
		tidied = fmt.Sprintf(`replace(%s, ",", ".")`, tidied)
	}
	return tidied
}

// signs are what reports and spreadsheets put around numbers, each with an expression that tidies it.
var signs = []struct {
	pattern *regexp.Regexp
	tidied  string
}{
	{regexp.MustCompile(`^−[\d.,]+$`), `replace(s, "−", "-")`},
	{regexp.MustCompile(`^\([\d.,]+\)$`), `replaceRegex(s, "[(](.*)[)]", "-$1")`},
	{regexp.MustCompile(`^[\d.,]+-$`), `replaceRegex(s, "(.*)-$", "-$1")`},
	{regexp.MustCompile(`^-?\p{Sc}\pZ?-?[\d.,]+$|^-?[\d.,]+\pZ?[\p{Sc}%]$`), `replaceRegex(s, "[^-0-9.,]", "")`},
}

func (p *Parser) otherSigns(s string) string {
	for _, sign := range signs {
		if sign.pattern.MatchString(s) {
			return ": " + p.convert(sign.tidied)
		}
	}
	return ""
}

var (
	yearLast    = regexp.MustCompile(`^\d\d?([-./])\d\d?[-./](\d{4}|\d\d)\b`)
	yearFirst   = regexp.MustCompile(`^\d{4}([./])\d\d?[./]\d\d?\b`)
	serialDay   = regexp.MustCompile(`^[2-6]\d{4}$`) // the years 1954 to 2091
	unixSeconds = regexp.MustCompile(`^\d{9,10}(\.\d+)?$`)
	// clockFormats is indexed by the number of colons.
	clockFormats = []string{"", " %H:%M", " %H:%M:%S"}
	// unixUnits is keyed by the digits that a count has in the years 2001 to 2286.
	unixUnits = map[int]string{13: "milliseconds", 16: "microseconds", 19: "nanoseconds"}
)

// otherFormats names the formats that s may have.
func (p *Parser) otherFormats(s string) string {
	if remedy := p.unixFractions(s); remedy != "" {
		return remedy
	}
	if serialDay.MatchString(s) {
		return "if it is a spreadsheet's number for a day, " + p.viaInt(func(n string) string {
			return fmt.Sprintf(`addTime(%s("1899-12-30"), %s, "day")`, p.typ, n)
		})
	}
	if unixSeconds.MatchString(s) {
		format := "%s"
		if strings.Contains(s, ".") {
			format += "%.f"
		}
		return "if it counts seconds since 1970, " + p.declareOr("it with format: "+p.asFormat(format), p.asFormat(format))
	}
	clock := clockFormats[min(strings.Count(s, ":"), 2)]
	if strings.HasSuffix(strings.ToUpper(s), "AM") || strings.HasSuffix(strings.ToUpper(s), "PM") {
		clock = strings.Replace(clock, "%H", "%I", 1) + " %p"
	}
	joined := func(between string, parts ...string) string { return p.asFormat(strings.Join(parts, between) + clock) }
	formats := joined(" ", "%d", "%b", "%Y")
	if match := yearFirst.FindStringSubmatch(s); match != nil {
		formats = joined(match[1], "%Y", "%m", "%d")
	} else if match := yearLast.FindStringSubmatch(s); match != nil {
		year := map[int]string{2: "%y", 4: "%Y"}[len(match[2])]
		formats = joined(match[1], "%d", "%m", year) + " (day first) or " + joined(match[1], "%m", "%d", year) + " (month first)"
	}
	return p.declareOr("its format, such as "+formats, "its format, as in "+formats)
}

// asFormat writes a format as it is given at the site.
func (p *Parser) asFormat(format string) string {
	if p.Site != InExpression {
		return `"` + format + `"`
	}
	return p.ofTime(`parseTime(s, "` + format + `")`)
}

// unixFractions says how to read s if it seems to count parts of a second since 1970.
func (p *Parser) unixFractions(s string) string {
	unit, found := unixUnits[len(s)]
	if !found || countDigits(s) < len(s) {
		return ""
	}
	return "if it counts " + unit + " since 1970, " + p.viaInt(func(n string) string {
		return p.ofTime(fmt.Sprintf("fromUnix(%s / %d)", n, powersOfTen[len(s)-10]))
	})
}

// viaInt says to compute the value from the text as an int.
func (p *Parser) viaInt(compute func(n string) string) string {
	return p.declareOr("the field as an int n, and set it to "+compute("n"), compute("int(s)"))
}

// ofTime turns an expression for a time into one of the parser's type.
func (p *Parser) ofTime(expression string) string {
	if p.typ == tuple.Date {
		return "date(" + expression + ")"
	}
	return expression
}
