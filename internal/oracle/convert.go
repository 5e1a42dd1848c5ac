package oracle

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
)

const microsecondsInDay = 24 * 60 * 60 * 1e6

// convertible reports whether convert knows a conversion.
func convertible(from, to tuple.Type) bool {
	switch {
	case from == to || to == tuple.String:
		return true
	case to == tuple.Int:
		return from.IsNumber() || from == tuple.String || from == tuple.JSON
	case to == tuple.Float:
		return from == tuple.Int
	case to.Kind == tuple.KindDecimal:
		return from == tuple.Int || from.Kind == tuple.KindDecimal
	}
	return from == tuple.Date && to == tuple.Time || from == tuple.Time && to == tuple.Date
}

// convert is the cast step for one value. It fails if that would change the value.
func convert(v Value, from, to tuple.Type) (converted Value, good bool) {
	if exact(v) == nil || from == to {
		return v, true
	}
	if j, isJSON := v.(JSON); isJSON {
		unquoted := string(j)
		_ = json.Unmarshal([]byte(j), &unquoted) // Anything but a string stays as its text.
		return convert(unquoted, tuple.String, to)
	}
	if to == tuple.String {
		return toText(v), true
	}
	switch v := v.(type) {
	case string:
		if v = strings.Trim(v, " "); v == "" {
			return nil, true
		}
		if whole, zeros, cut := strings.Cut(v, "."); cut && zeros != "" && strings.Trim(zeros, "0") == "" {
			if len(zeros) == 3 {
				giveUp("the point may be a thousands mark")
			}
			v = whole
		}
		n, err := strconv.ParseInt(v, 10, 64)
		return n, err == nil
	case Date:
		return Time(v * microsecondsInDay), true
	case Time:
		return Date(v / microsecondsInDay), v%microsecondsInDay == 0
	case float64:
		if !isFinite(v) {
			return nil, false
		}
		if max(v, -v) > 1<<53 && max(v, -v) <= 1<<63 {
			giveUp("a float's digits as written are not its value")
		}
	case int64:
		if to == tuple.Float && (v > 1<<53 || v < -1<<53) {
			giveUp("an int may keep its digits in a float but not its value")
		}
	}
	return fit(toRat(v), to)
}

// toRat returns a finite number's value.
func toRat(v Value) *big.Rat {
	switch v := exact(v).(type) {
	case int64:
		return new(big.Rat).SetInt64(v)
	case float64:
		return new(big.Rat).SetFloat64(v)
	}
	return v.(Decimal).rat()
}

// toFloat returns the float nearest to a number.
func toFloat(v Value) float64 {
	switch v := v.(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	}
	nearest, _ := toRat(v).Float64()
	return nearest
}

// fit gives a number a type, if that holds it exactly.
func fit(number *big.Rat, to tuple.Type) (v Value, fits bool) {
	switch to {
	case tuple.Int:
		return number.Num().Int64(), number.IsInt() && number.Num().IsInt64()
	case tuple.Float:
		return number.Float64()
	}
	digits := new(big.Rat).Mul(number, new(big.Rat).SetInt(pow10(to.Scale)))
	return Decimal{digits.Num(), to.Scale}, digits.IsInt() && digits.Num().CmpAbs(pow10(to.Precision)) < 0
}
