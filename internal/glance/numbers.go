package glance

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

var (
	withPoint = text.Marks{Decimal: '.', Thousands: ','}
	withComma = text.Marks{Decimal: ',', Thousands: '.'}
	// numberShape has a point for the decimal mark and _ for the other. An identifier keeps its zeros and its plus, and so is no number.
	numberShape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-?(0|[1-9]\d*|[1-9]\d{0,2}(?:_\d{3})+)?(?:\.(\d+))?([eE][-+]?\d+)?$`)
	})
)

// numbers is what a field's values have in common as numbers.
type numbers struct {
	leastPlaces, mostPlaces, digits int
	exponent, grouped               bool
}

// numbersIn reports whether all of some values are numbers with those marks.
func numbersIn(values []string, marks text.Marks) (n numbers, are bool) {
	n.leastPlaces = tuple.MaxPrecision
	plain := strings.NewReplacer("_", "?", string(cmp.Or(marks.Decimal, '.')), ".", string(cmp.Or(marks.Thousands, '?')), "_", ".", "?")
	for _, v := range values {
		parts := numberShape().FindStringSubmatch(plain.Replace(v))
		if parts == nil {
			return n, false
		}
		whole, places := strings.ReplaceAll(parts[1], "_", ""), parts[2]
		n.leastPlaces, n.mostPlaces = min(n.leastPlaces, len(places)), max(n.mostPlaces, len(places))
		n.digits = max(n.digits, len(strings.TrimLeft(whole+places, "0")))
		n.exponent, n.grouped = n.exponent || parts[3] != "", n.grouped || whole != parts[1]
	}
	return n, len(values) > 0
}

// settleMarks chooses the marks that were not given, by the fields that are numbers in only one way.
func settleMarks(fields [][]string, given text.Marks) (marks text.Marks, settled bool) {
	needs := func(one, other text.Marks) bool {
		return slices.ContainsFunc(fields, func(values []string) bool {
			_, fits := numbersIn(values, one)
			_, fitsOther := numbersIn(values, other)
			return fits && !fitsOther
		})
	}
	point, comma := needs(withPoint, withComma), needs(withComma, withPoint)
	switch {
	case given.Decimal == ',' || given.Decimal == 0 && (given.Thousands == '.' || comma && !point):
		marks = withComma
	case given != text.Marks{} || point && !comma:
		marks = withPoint
	default:
		return text.Marks{}, false
	}
	marks.Thousands = cmp.Or(given.Thousands, marks.Thousands)
	return marks, true
}

// isAmbiguous reports whether values such as 1.200 are other numbers with one pair of marks than with the other.
func isAmbiguous(values []string) bool {
	a, fits := numbersIn(values, withPoint)
	b, fitsOther := numbersIn(values, withComma)
	return fits && fitsOther && (a.grouped || b.grouped)
}

// types returns those that could hold the numbers without loss, best first.
func (n numbers) types() (candidates []tuple.Type) {
	const floatDigits, moneyPlaces = 17, 4
	switch {
	case n.mostPlaces == 0 && !n.exponent:
		return []tuple.Type{tuple.Int}
	case n.leastPlaces == n.mostPlaces && n.mostPlaces > 1 && n.mostPlaces <= moneyPlaces && !n.exponent:
		candidates = append(candidates, tuple.Decimal(18, uint8(n.mostPlaces)))
	}
	if n.digits <= floatDigits {
		return append(candidates, tuple.Float)
	}
	return append(candidates, tuple.Decimal(tuple.MaxPrecision, uint8(min(n.mostPlaces, tuple.MaxPrecision))))
}
