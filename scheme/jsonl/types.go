package jsonl

import (
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
)

// typeSet has a bit for each of inferable.
type typeSet uint8

// inferable has the types that a key can be found to have, the preferred ones first.
var inferable = [...]tuple.Type{tuple.String, tuple.Bool, tuple.Int, tuple.Float}

const (
	asString typeSet = 1 << iota
	asBool
	asInt
	asFloat
	asAny = asString | asBool | asInt | asFloat
)

// narrowest returns the first type that is not in the set.
func (excluded typeSet) narrowest() tuple.Type {
	for i, t := range inferable {
		if excluded>>i&1 == 0 {
			return t
		}
	}
	return tuple.JSON
}

// misfits returns the types that cannot hold a JSON value exactly. It may leave out those already excluded.
func misfits(value string, excluded typeSet) typeSet {
	switch value[0] {
	case 'n':
		return 0
	case '"':
		return asAny &^ asString
	case 't', 'f':
		return asAny &^ asBool
	case '{', '[':
		return asAny
	}
	found := asString | asBool
	if excluded&asInt == 0 && !fitsInt(value) {
		found |= asInt
	}
	if excluded&asFloat == 0 && !fitsFloat(value) {
		found |= asFloat
	}
	return found
}

func fitsInt(number string) bool {
	const alwaysFits = 18
	if len(number) <= alwaysFits {
		return digitsEnd(number, 1) == len(number)
	}
	_, err := strconv.ParseInt(number, 10, 64)
	return err == nil
}

// fitsFloat reports whether the nearest float gives a number's digits back. A program that prints floats with 17 digits
// writes 0.1 as 0.10000000000000001, which fits. A whole number must come back as it is written.
func fitsFloat(number string) bool {
	const alwaysFits, neverNeeded = 15, 17
	mantissa := number
	for i := range len(number) {
		if number[i]|0x20 == 'e' {
			mantissa = number[:i]
			break
		}
	}
	if len(mantissa) == len(number) && len(number) <= alwaysFits {
		return true
	}
	v, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return false
	}
	var written, printed, printedDigits [32]byte
	digits := significant(written[:0], mantissa)
	comesBack := func(precision int) bool {
		back, _, _ := strings.Cut(tuple.View(strconv.AppendFloat(printed[:0], v, 'e', precision, 64)), "e")
		return string(significant(printedDigits[:0], back)) == string(digits)
	}
	return comesBack(-1) || len(digits) <= neverNeeded && strings.Contains(mantissa, ".") && comesBack(len(digits)-1)
}

// significant appends the digits of a mantissa, without the zeros at either end.
func significant(dst []byte, mantissa string) []byte {
	whole, fraction, _ := strings.Cut(strings.TrimRight(strings.TrimLeft(mantissa, "-0."), "0."), ".")
	return append(append(dst, whole...), fraction...)
}
