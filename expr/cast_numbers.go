package expr

import (
	"fmt"
	"math"

	"github.com/weir/weir/tuple"
)

// floatDigits is how many digits any decimal can have and still come back from a float unchanged.
const floatDigits = 15

// isQuantity counts a bool as the number 1 or 0.
func isQuantity(t tuple.Type) bool { return t.IsNumber() || t == tuple.Bool }

func (c *Caster) convertNumber(from, to tuple.Type) {
	if from == tuple.Bool {
		from = tuple.Decimal(1, 0)
		c.each(from, false, func(in, out *tuple.Column, row int, _ *tuple.Arena) string {
			out.Decimals[row] = tuple.Int128Of(int64(bit(in.Bools[row])))
			return ""
		})
	}
	if from == tuple.Int {
		from = tuple.Decimal(intDigits, 0)
	}
	holdsAll := func(whole, scale uint8) bool {
		return from != tuple.Float && wholeDigits(from) <= whole && from.Scale <= scale
	}
	switch to.Kind {
	case tuple.KindFloat:
		c.each(to, from.Precision > floatDigits, castToFloat)
	case tuple.KindInt:
		c.each(to, !holdsAll(intDigits-1, 0), castToInt)
	case tuple.KindDecimal:
		c.each(to, !holdsAll(wholeDigits(to), to.Scale), castToDecimal)
	default:
		c.each(to, true, castToBool)
	}
}

func castToFloat(in, out *tuple.Column, row int, _ *tuple.Arena) string {
	if out.Floats[row] = floatAt(in, row); in.Type == tuple.Int && math.Abs(out.Floats[row]) < 1<<53 {
		return ""
	}
	if value, _ := valueAt(in, row); value.digits.HasAtMost(floatDigits) || compareNumbers(in, out, row) == 0 {
		return ""
	}
	return "has more digits than a float can hold: write x / 1 to accept the nearest float"
}

func castToInt(in, out *tuple.Column, row int, _ *tuple.Arena) string {
	value, finite := valueAt(in, row)
	if finite && value.round(0, halfAway).compare(value) != 0 {
		return "is not a whole number: use round, floor or ceil first"
	}
	digits, exact := value.at(0)
	var fits bool
	if out.Ints[row], fits = digits.Int64(); !finite || !exact || !fits {
		return "does not fit an int"
	}
	return ""
}

func castToDecimal(in, out *tuple.Column, row int, _ *tuple.Arena) string {
	value, finite := valueAt(in, row)
	digits, exact := value.at(out.Type.Scale)
	switch out.Decimals[row] = digits; {
	case finite && exact && digits.HasAtMost(out.Type.Precision):
		return ""
	case finite && value.round(int64(out.Type.Scale), halfAway).compare(value) != 0:
		return fmt.Sprintf("has more decimal places than %s: use round(x, %d) first", out.Type, out.Type.Scale)
	}
	return fmt.Sprintf("does not fit %s", out.Type)
}

func castToBool(in, out *tuple.Column, row int, _ *tuple.Arena) string {
	value, finite := valueAt(in, row)
	digits, exact := value.at(0)
	if out.Bools[row] = digits == tuple.Int128Of(1); !finite || !exact || !out.Bools[row] && digits != (tuple.Int128{}) {
		return "is not a bool: only 1 and 0 are; for other numbers write x != 0"
	}
	return ""
}
