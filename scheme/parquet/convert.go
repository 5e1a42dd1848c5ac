package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// values are some of a leaf's values, converted to our type.
type values struct {
	tuple.Column
	// bad has the rows that could not be converted. They are null.
	bad map[int]badValue
	// tooDeep is set by JSON that is past the limit, which fails the flow and is never trapped.
	tooDeep bool
	// raw is what they are converted from. It is the Column itself if both types are stored alike.
	raw     *tuple.Column
	scratch tuple.Column
	// stored is the bytes that raw was read from.
	stored []byte
	arena  tuple.Arena
}

// badValue is a value as text, and why it cannot be used.
type badValue struct{ text, reason string }

// withoutAdvice is the reason alone, for a value inside another, which no declaration reaches.
func (b badValue) withoutAdvice() string {
	reason, _, _ := strings.Cut(b.reason, ": declare")
	return reason
}

// retype readies a reused column for a type.
func retype(c *tuple.Column, t tuple.Type) {
	if c.Type.Storage() != t.Storage() {
		*c = tuple.Column{}
	}
	c.Type = t
}

func (v *values) reset(t tuple.Type) {
	retype(&v.Column, t)
	clear(v.bad)
	v.tooDeep = false
	v.SetCoding(nil)
	v.arena.Reset()
}

// decode reads and converts the next n values.
func (v *values) decode(src *wire.Plain, m *meaning, n, maxValue int) error {
	v.reset(m.Type)
	if v.raw = &v.Column; src.Raw().Storage() != m.Type.Storage() {
		v.raw = &v.scratch
		retype(v.raw, src.Raw())
	}
	unread := src.Src
	if err := src.Read(v.raw, n, maxValue); err != nil {
		return err
	}
	v.stored = unread[:len(unread)-len(src.Src)]
	if v.Reset(n); m.convert != nil {
		m.convert(v)
	}
	if v.tooDeep {
		return jsonscan.ErrTooDeep
	}
	return nil
}

func (v *values) reject(row int, value, reason string) {
	if v.bad == nil {
		v.bad = map[int]badValue{}
	}
	v.bad[row] = badValue{text: strings.Clone(value), reason: reason}
	v.SetNull(row)
}

// room is for the text of one small value, to be kept in the arena.
func (v *values) room() []byte { return v.arena.Reserve(64) }

func allNull(v *values) { v.ResetNull(v.Len()) }

func checkText(v *values) {
	// Lengths whose bytes are ASCII keep the strings apart, so that all can be checked as one.
	lengths, total := 0, 0
	for _, s := range v.Strings {
		lengths, total = lengths|len(s), total+4+len(s)
	}
	if lengths < 0x80 && total == len(v.stored) && bytescan.ValidUTF8(tuple.View(v.stored)) {
		return
	}
	for i := firstInvalid(v.Strings, 0); i < len(v.Strings); i = firstInvalid(v.Strings, i+1) {
		v.reject(i, v.Strings[i], "is not valid UTF-8: declare the field as bytes to keep it")
	}
}

func compactJSON(v *values) {
	for i, s := range v.Strings {
		compact, err := jsonscan.AppendCompact(v.arena.Reserve(len(s)), s)
		switch {
		case errors.Is(err, jsonscan.ErrTooDeep):
			v.tooDeep = true
		case err != nil:
			v.reject(i, s, fmt.Sprintf("cannot be read (%v): declare the field as string to keep it", err))
		case string(compact) == "null":
			v.SetNull(i)
		default:
			v.Strings[i] = v.arena.Keep(compact)
		}
	}
}

func fromUint32(v *values) {
	for i, n := range v.Ints {
		v.Ints[i] = int64(uint32(n))
	}
}

func fromUint64(v *values) {
	for i, n := range v.raw.Ints {
		v.Decimals[i] = tuple.Int128{Lo: uint64(n)}
	}
}

func fromFloat16(v *values) {
	for i, s := range v.raw.Strings {
		bits := binary.LittleEndian.Uint16(tuple.ViewBytes(s))
		exponent, fraction := int(bits>>10&31), float64(bits&1023)
		var f float64
		switch {
		case exponent == 0:
			f = math.Ldexp(fraction, -24)
		case exponent < 31:
			f = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			f = math.Inf(1)
		default:
			f = math.NaN()
		}
		v.Floats[i] = math.Copysign(f, float64(int16(bits)))
	}
}

func toDecimals(v *values) {
	for i, n := range v.raw.Ints {
		v.Decimals[i] = tuple.Int128Of(n)
	}
	for i, s := range v.raw.Strings {
		var fits bool
		if v.Decimals[i], fits = int128OfBytes(s); !fits {
			v.reject(i, hex.EncodeToString(tuple.ViewBytes(s)), "does not fit "+v.Type.String())
		}
	}
	for i, d := range v.Decimals {
		if !d.HasAtMost(v.Type.Precision) && !v.IsNull(i) {
			v.reject(i, string(text.AppendDecimal(nil, d, v.Type.Scale)), "does not fit "+v.Type.String())
		}
	}
}

// int128OfBytes reads a big-endian two's complement number of any length.
func int128OfBytes(s string) (x tuple.Int128, fits bool) {
	if s != "" {
		x = tuple.Int128Of(int64(int8(s[0])) >> 7)
	}
	for i := range len(s) {
		if top := x.Hi >> 55; top != 0 && top != -1 {
			return x, false
		}
		x = tuple.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(s[i])}
	}
	return x, true
}

// maxWideDigits is the most digits of any database's decimals that are declared with a precision.
const maxWideDigits = 1000

// wideDecimalText writes out decimals that have more digits than ours.
func wideDecimalText(scale int) func(*values) {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(v *values) {
		var n, wrap big.Int
		var exact big.Rat
		for i := range v.Strings {
			if len(v.raw.Ints) > 0 {
				n.SetInt64(v.raw.Ints[i])
			} else if stored := tuple.ViewBytes(v.Strings[i]); len(stored) > maxWideDigits {
				v.reject(i, hex.EncodeToString(stored), "is too long for a decimal")
				continue
			} else if n.SetBytes(stored); len(stored) > 0 && int8(stored[0]) < 0 {
				n.Sub(&n, wrap.Lsh(big.NewInt(1), uint(8*len(stored))))
			}
			v.Strings[i] = exact.SetFrac(&n, unit).FloatString(scale)
		}
	}
}

func uuidText(v *values) {
	for i, s := range v.Strings {
		v.Strings[i] = v.arena.Keep(appendUUID(v.room(), tuple.ViewBytes(s)))
	}
}

func appendUUID(dst, id []byte) []byte {
	for _, length := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, id[:length]), '-'), id[length:]
	}
	return hex.AppendEncode(dst, id)
}

// intervalText writes months, days and milliseconds as an ISO 8601 duration.
func intervalText(v *values) {
	for i, s := range v.Strings {
		part := func(at int) int64 { return int64(int32(binary.LittleEndian.Uint32(tuple.ViewBytes(s[at:])))) }
		out := append(strconv.AppendInt(append(v.room(), 'P'), part(0), 10), 'M')
		out = append(strconv.AppendInt(out, part(4), 10), "DT"...)
		out = strconv.AppendFloat(out, float64(uint32(part(8)))/1000, 'f', -1, 64)
		v.Strings[i] = v.arena.Keep(append(out, 'S'))
	}
}
