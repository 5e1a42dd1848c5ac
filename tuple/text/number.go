package text

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

const (
	spaces         = " \u00a0\u202f\u2009"
	thousandsMarks = ",.'\u2019_" + spaces
)

// Marks are the characters that punctuate numbers.
type Marks struct {
	// Decimal is '.' or ','. Zero means '.'.
	Decimal rune
	// Thousands may stand between groups of three digits. Zero means none. A space stands for a no-break space too.
	Thousands rune
}

func (m Marks) point() byte { return byte(cmp.Or(m.Decimal, '.')) }

// Validate reports marks that would make numbers ambiguous.
func (m Marks) Validate() error {
	switch {
	case m.Decimal != 0 && m.Decimal != '.' && m.Decimal != ',':
		return fmt.Errorf(`the decimal mark is %q: choose "." or ","`, string(m.Decimal))
	case m.Thousands != 0 && !strings.ContainsRune(thousandsMarks, m.Thousands):
		return fmt.Errorf(`the thousands mark is %q: choose ",", ".", "'", "_" or a space`, string(m.Thousands))
	case m.Thousands == rune(m.point()):
		return fmt.Errorf("%q cannot be both the thousands mark and the decimal mark: set decimal to the other one", string(m.Thousands))
	}
	return nil
}

// ParseDecimal reads a decimal of type t with the default marks. Blanks around it are ignored.
func ParseDecimal(s string, t tuple.Type) (tuple.Int128, error) {
	value, why := Marks{}.readDecimal(trim(s), t)
	if why != "" {
		p := Parser{typ: t}
		return value, tuple.BadValue("", s, p.explain(trim(s), why))
	}
	return value, nil
}

// numeral is a number cut into its parts.
type numeral struct {
	negative bool
	whole    string // digits, and any thousands marks
	fraction string // digits
	exponent string // empty, or from the e on
}

// trim drops the blanks around s. It looks no further if s has none.
func trim(s string) string {
	if s != "" && int8(s[0]) > ' ' && int8(s[len(s)-1]) > ' ' {
		return s
	}
	return strings.TrimSpace(s)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// countDigits returns how many digits s starts with.
func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func (m Marks) split(s string) (n numeral, ok bool) {
	s, n.negative = cutSign(s)
	end, ok := m.wholeLength(s)
	n.whole, s = s[:end], s[end:]
	if s != "" && s[0] == m.point() {
		end = 1 + countDigits(s[1:])
		n.fraction, s = s[1:end], s[end:]
	}
	if n.exponent = s; s != "" {
		digits, _ := cutSign(s[1:])
		ok = ok && s[0]|0x20 == 'e' && digits != "" && countDigits(digits) == len(digits)
	}
	return n, ok && (n.whole != "" || n.fraction != "")
}

// wholeLength measures the digits and thousands marks that s starts with, and checks their grouping: in threes,
// or in twos before the last three, as in India.
func (m Marks) wholeLength(s string) (end int, grouped bool) {
	first := countDigits(s)
	end = first
	inner, last := 0, 0
	for m.Thousands != 0 {
		mark, width := utf8.DecodeRuneInString(s[end:])
		if mark != m.Thousands && (m.Thousands != ' ' || !strings.ContainsRune(spaces, mark)) {
			break
		}
		if inner != 0 && inner != last {
			return end, false
		}
		inner, last = last, countDigits(s[end+width:])
		if end += width + last; last != 2 && last != 3 {
			return end, false
		}
	}
	return end, last == 0 || last == 3 && first >= 1 && s[0] != '0' && (first <= 2 || first == 3 && inner != 2)
}

func (m Marks) readFloat(s string) (float64, problem) {
	if digits, places := plainNumber(s, m.point()); places != notPlain {
		if v, ok := plainFloat(digits, places); ok {
			return v, ""
		}
		return widePlainFloat(digits, places), ""
	}
	n, ok := m.split(s)
	if !ok {
		switch word, negative := cutSign(strings.ToLower(s)); {
		case word == "nan":
			return math.NaN(), ""
		case word != "inf" && word != "infinity":
			return 0, notANumber
		case negative:
			return math.Inf(-1), ""
		}
		return math.Inf(1), ""
	}
	if m.Thousands != 0 || m.point() != '.' {
		s = tuple.View(n.appendPlain(make([]byte, 0, 64)))
	}
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return 0, "is too large for a float"
	}
	if v == 0 && (strings.ContainsAny(n.whole, "123456789") || strings.ContainsAny(n.fraction, "123456789")) {
		return 0, "is too close to zero for a float"
	}
	return v, ""
}

// appendPlain appends the number with the default marks.
func (n numeral) appendPlain(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	dst = append(appendOnlyDigits(dst, n.whole), '.')
	return append(append(dst, n.fraction...), n.exponent...)
}

func appendOnlyDigits(dst []byte, s string) []byte {
	for i := range len(s) {
		if isDigit(s[i]) {
			dst = append(dst, s[i])
		}
	}
	return dst
}

func (m Marks) readInt(s string) (int64, problem) {
	if v, places := plainNumber(s, m.point()); places == 0 {
		return v, ""
	}
	wide, why := m.readExact(s, tuple.Int)
	v, fits := wide.Int64()
	if !fits {
		return 0, beyondInt
	}
	return v, why
}

func (m Marks) readDecimal(s string, t tuple.Type) (tuple.Int128, problem) {
	digits, places := plainNumber(s, m.point())
	if v, ok := plainDecimal(digits, places, t); ok {
		return v, ""
	}
	return m.readExact(s, t)
}

// readExact reads a decimal, or an int as a decimal without places. Zeros beyond the scale change nothing.
func (m Marks) readExact(s string, t tuple.Type) (v tuple.Int128, why problem) {
	n, ok := m.split(s)
	if !ok {
		return v, notANumber
	}
	// In much of the world, 1.000 is a thousand.
	if m == (Marks{}) && t.Scale == 0 && len(n.fraction) == 3 && n.exponent == "" {
		if _, grouped := (Marks{Decimal: ',', Thousands: '.'}).split(s); grouped {
			return v, unclearPoint
		}
	}
	digits := tuple.View(append(appendOnlyDigits(make([]byte, 0, 64), n.whole), n.fraction...))
	trimmed := strings.TrimRight(digits, "0")
	zeros := int64(int(t.Scale) - len(n.fraction) + len(digits) - len(trimmed))
	if digits = strings.TrimLeft(trimmed, "0"); digits == "" {
		return v, ""
	}
	if n.exponent != "" {
		// An exponent that is out of range comes back as the nearest one, which is refused just the same.
		exponent, _ := strconv.ParseInt(n.exponent[1:], 10, 40)
		zeros += exponent
	}
	switch {
	case zeros < 0 && t == tuple.Int:
		return v, hasFraction
	case zeros < 0:
		return v, problem(fmt.Sprintf("has more decimal places than %s holds", t))
	case int64(len(digits))+zeros > tuple.MaxPrecision, t != tuple.Int && int64(len(digits))+zeros > int64(t.Precision):
		return v, tooLarge(t)
	}
	for digits != "" {
		count, part := min(len(digits), 18), int64(0)
		for i := range count {
			part = part*10 + int64(digits[i]-'0')
		}
		v, _ = v.Mul(tuple.Pow10(uint8(count)))
		v, _ = v.Add(tuple.Int128Of(part))
		digits = digits[count:]
	}
	if v, _ = v.Mul(tuple.Pow10(uint8(zeros))); n.negative {
		v = v.Neg()
	}
	return v, ""
}

func tooLarge(t tuple.Type) problem {
	if t == tuple.Int {
		return beyondInt
	}
	return problem(fmt.Sprintf("is too large for %s, which holds %d digits before the point", t, t.Precision-t.Scale))
}
