package oracle

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Value is nil, a string, int64, float64 or bool, or one of the types below.
type Value = any

type (
	// Date counts days since 1970.
	Date int64
	// Time counts microseconds since 1970.
	Time int64
	// Bytes need not be UTF-8.
	Bytes string
	// JSON is compact text.
	JSON string
	// Decimal is Digits with Scale of them after the point.
	Decimal struct {
		Digits *big.Int
		Scale  uint8
	}
	// Unreadable is a value in a source that makes its record bad if its field is in use.
	Unreadable struct{}
	// approximate is a float whose last digits, or whose zero's sign, the contract leaves open. It can only be carried.
	approximate struct{ value, tolerance float64 }
)

// Record holds values by the names of their fields. An absent one is null.
type Record map[string]Value

func (r Record) with(name string, v Value) Record {
	changed := make(Record, len(r)+1)
	maps.Copy(changed, r)
	changed[name] = v
	return changed
}

func (r Record) only(names []string) Record {
	chosen := make(Record, len(names))
	for _, name := range names {
		chosen[name] = r[name]
	}
	return chosen
}

func (r Record) hasNull(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r[name] == nil })
}

// asKey returns some values as they come out of a grouping.
func (r Record) asKey(names []string) Record {
	key := r.only(names)
	for name, v := range key {
		key[name] = asKey(v)
	}
	return key
}

// key is equal for two records only if those values are equal as keys.
func (r Record) key(names []string) string {
	return identity(mapped(names, func(name string) Value { return asKey(r[name]) }))
}

func asKey(v Value) Value {
	if exact(v) == 0.0 {
		return 0.0
	}
	return v
}

// identity is equal for two records only if nothing tells those values apart.
func (r Record) identity(names []string) string {
	return identity(mapped(names, func(name string) Value { return r[name] }))
}

func identity(values []Value) string {
	b := make([]byte, 0, 256)
	for _, v := range values {
		switch v := v.(type) {
		case nil:
		case Decimal:
			b = v.Digits.Append(b, 16)
		case float64:
			b = strconv.AppendFloat(b, v, 'x', -1, 64)
		default:
			shown := toText(v)
			b = append(append(strconv.AppendInt(b, int64(len(shown)), 10), ':'), shown...)
		}
		b = append(b, ',')
	}
	return string(b)
}

func (r Record) names() []string { return slices.Sorted(maps.Keys(r)) }

func (r Record) String() string {
	var parts []string
	for _, name := range r.names() {
		parts = append(parts, name+": "+toJSON(r[name]))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// exact returns a value that something is about to depend on.
func exact(v Value) Value {
	if _, is := v.(approximate); is {
		giveUp("a step depends on the last digits of a float")
	}
	return v
}

// compare orders two values of one type that are not null.
func compare(a, b Value) int {
	switch a := exact(a).(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		// Negating puts NaN, which cmp has below all numbers, above them.
		return cmp.Compare(-exact(b).(float64), -a)
	case Decimal:
		return a.rat().Cmp(b.(Decimal).rat())
	case Date:
		return cmp.Compare(a, b.(Date))
	case Time:
		return cmp.Compare(a, b.(Time))
	case Bytes:
		return cmp.Compare(a, b.(Bytes))
	}
	return cmp.Compare(toText(a), toText(b))
}

// compareBy orders records by some names, of which those after "-" descend. Nulls come last.
func compareBy(order []string, a, b Record) int {
	for _, name := range order {
		name, descends := strings.CutPrefix(name, "-")
		x, y := a[name], b[name]
		switch {
		case x == nil && y == nil:
			continue
		case x == nil:
			return 1
		case y == nil:
			return -1
		case descends:
			x, y = y, x
		}
		if c := compare(x, y); c != 0 {
			return c
		}
	}
	return 0
}

func sortFields(order []string) []string {
	return mapped(order, func(name string) string { return strings.TrimPrefix(name, "-") })
}

func mapped[T, U any](all []T, f func(T) U) []U {
	results := make([]U, len(all))
	for i, one := range all {
		results[i] = f(one)
	}
	return results
}

func pow10(n uint8) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func (d Decimal) rat() *big.Rat { return new(big.Rat).SetFrac(d.Digits, pow10(d.Scale)) }

func (d Date) time() time.Time { return time.Unix(int64(d)*24*60*60, 0).UTC() }

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func toText(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case JSON:
		return string(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		if !isFinite(v) {
			return fmt.Sprint(v)
		}
		shown, _ := json.Marshal(v) // It changes to exponents where the contract does.
		return string(shown)
	case Decimal:
		return v.rat().FloatString(int(v.Scale))
	case Date:
		return v.time().Format(time.DateOnly)
	case Time:
		return time.UnixMicro(int64(v)).UTC().Format(time.RFC3339Nano)
	case Bytes:
		return base64.StdEncoding.EncodeToString([]byte(v))
	case approximate:
		return fmt.Sprint("about ", v.value)
	case Unreadable:
		return "unreadable"
	}
	return fmt.Sprint(v)
}

func toJSON(v Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case int64, bool, Decimal, JSON:
		return toText(v)
	case float64:
		if isFinite(v) {
			return toText(v)
		}
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(toText(v))
	return strings.TrimSuffix(quoted.String(), "\n")
}

func jsonArray(values []Value) JSON {
	return JSON("[" + strings.Join(mapped(values, toJSON), ",") + "]")
}

// elements returns those of a json array.
func (j JSON) elements() (values []Value, isArray bool) {
	var parts []json.RawMessage
	if json.Unmarshal([]byte(j), &parts) != nil {
		return nil, false
	}
	return mapped(parts, func(part json.RawMessage) Value {
		if string(part) == "null" {
			return nil
		}
		return JSON(part)
	}), true
}
