package parquet

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// The two lowest bits of a variant value's first byte.
const (
	variantPrimitive = iota
	variantShortString
	variantObject
	variantArray
)

// The other bits of a primitive's.
const (
	variantNull = iota
	variantTrue
	variantFalse
	variantInt8
	variantInt16
	variantInt32
	variantInt64
	variantDouble
	variantDecimal4
	variantDecimal8
	variantDecimal16
	variantDate
	variantMicros
	variantLocalMicros
	variantFloat
	variantBinary
	variantString
	variantClock
	variantNanos
	variantLocalNanos
	variantUUID
)

// variantSizes has the bytes that follow each primitive's first, not counting the content of a binary or string.
var variantSizes = [...]int{0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 4, 4, 8, 8, 8, 16}

// maxVariantDepth leaves room within JSON's limit for the schema's own nesting around a variant.
const maxVariantDepth = jsonscan.MaxDepth - maxSchemaDepth

var errVariant = wire.Damaged("a variant cannot be read")

// variantWriter writes the binary values of Parquet's variant type as JSON. parquet-go's decoder builds a tree
// for each value, and limits neither its depth nor how often a part is shared.
type variantWriter struct {
	// metadata has the names of the current record's keys.
	metadata []byte
	maxValue int
}

// numbers are a run of little-endian numbers of one size.
type numbers struct {
	src  []byte
	size int
}

func (t numbers) at(i int) (n int) {
	for shift, b := range t.src[i*t.size:][:t.size] {
		n |= int(b) << (8 * shift)
	}
	return n
}

// variantParts cuts a value into its parts. Once it has run out, it gives empty ones.
type variantParts struct {
	rest  []byte
	short bool
}

func (p *variantParts) cut(count, size int) numbers {
	if p.short = p.short || count*size > len(p.rest); p.short {
		return numbers{}
	}
	t := numbers{src: p.rest[:count*size], size: size}
	p.rest = p.rest[count*size:]
	return t
}

func (w *variantWriter) key(id int) ([]byte, bool) {
	const version = 1
	if len(w.metadata) == 0 || w.metadata[0]&15 != version {
		return nil, false
	}
	p, size := variantParts{rest: w.metadata[1:]}, 1+int(w.metadata[0]>>6)
	count := p.cut(1, size).at(0)
	offsets := p.cut(count+1, size)
	if p.short || id >= count || offsets.at(id) > offsets.at(id+1) || offsets.at(id+1) > len(p.rest) {
		return nil, false
	}
	return p.rest[offsets.at(id):offsets.at(id+1)], true
}

func (w *variantWriter) append(dst, value []byte, depth int) ([]byte, error) {
	switch {
	case len(dst) > w.maxValue:
		return nil, wire.ErrValueTooLarge
	case depth > maxVariantDepth:
		return nil, fmt.Errorf("a variant is nested deeper than %d levels", maxVariantDepth)
	case len(value) == 0:
		return nil, errVariant
	}
	header, p := int(value[0]>>2), variantParts{rest: value[1:]}
	switch value[0] & 3 {
	case variantPrimitive:
		return appendVariantPrimitive(dst, header, &p)
	case variantShortString:
		return appendVariantString(dst, p.cut(header, 1).src, &p)
	case variantObject:
		count := p.cut(1, 1+3*(header>>4&1)).at(0)
		ids := p.cut(count, 1+header>>2&3)
		return w.appendItems(dst, "{}", count, &ids, p.cut(count+1, 1+header&3), &p, depth)
	}
	count := p.cut(1, 1+3*(header>>2&1)).at(0)
	return w.appendItems(dst, "[]", count, nil, p.cut(count+1, 1+header&3), &p, depth)
}

// appendItems writes an object or, if there are no ids of keys, an array.
func (w *variantWriter) appendItems(dst []byte, brackets string, count int, ids *numbers, offsets numbers, p *variantParts, depth int) (_ []byte, err error) {
	if p.short {
		return nil, errVariant
	}
	dst = append(dst, brackets[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		if ids != nil {
			key, found := w.key(ids.at(i))
			if dst, err = appendVariantString(dst, key, p); !found || err != nil {
				return nil, errVariant
			}
			dst = append(dst, ':')
		}
		if dst, err = w.append(dst, p.rest[min(offsets.at(i), len(p.rest)):], depth+1); err != nil {
			return nil, err
		}
	}
	return append(dst, brackets[1]), nil
}

func appendVariantString(dst, s []byte, p *variantParts) ([]byte, error) {
	if p.short || !utf8.Valid(s) {
		return nil, errVariant
	}
	return text.AppendQuoted(dst, tuple.View(s)), nil
}

func appendVariantPrimitive(dst []byte, kind int, p *variantParts) ([]byte, error) {
	if kind >= len(variantSizes) {
		return nil, errVariant
	}
	stored := p.cut(1, variantSizes[kind])
	n := int64(stored.at(0))
	if unused := 64 - 8*len(stored.src); unused > 0 && kind != variantBinary && kind != variantString {
		n = n << unused >> unused
	}
	if p.short {
		return nil, errVariant
	}
	switch kind {
	case variantNull, variantTrue, variantFalse:
		return append(dst, [...]string{"null", "true", "false"}[kind]...), nil
	case variantInt8, variantInt16, variantInt32, variantInt64:
		return text.AppendInt(dst, n), nil
	case variantDouble:
		return appendJSONFloat(dst, math.Float64frombits(uint64(n))), nil
	case variantFloat:
		return appendJSONFloat(dst, float64(math.Float32frombits(uint32(n)))), nil
	case variantDecimal4, variantDecimal8, variantDecimal16:
		return appendVariantDecimal(dst, stored.src[0], stored.src[1:])
	case variantString:
		return appendVariantString(dst, p.cut(int(n), 1).src, p)
	}
	switch dst = append(dst, '"'); kind {
	case variantBinary:
		dst = base64.StdEncoding.AppendEncode(dst, p.cut(int(n), 1).src)
	case variantDate:
		dst = appendDay(dst, n)
	case variantClock:
		dst = instantOf(n, time.Microsecond).appendClock(dst)
	case variantMicros, variantLocalMicros:
		dst = instantOf(n, time.Microsecond).appendText(dst)
	case variantNanos, variantLocalNanos:
		dst = instantOf(n, time.Nanosecond).appendText(dst)
	case variantUUID:
		dst = appendUUID(dst, stored.src)
	}
	if p.short {
		return nil, errVariant
	}
	return append(dst, '"'), nil
}

func appendJSONFloat(dst []byte, f float64) []byte {
	return text.AppendJSON(dst, &tuple.Column{Type: tuple.Float, Floats: []float64{f}}, 0)
}

func appendVariantDecimal(dst []byte, scale byte, digits []byte) ([]byte, error) {
	var bigEndian [16]byte
	slices.Reverse(bigEndian[:copy(bigEndian[:], digits)])
	v, _ := int128OfBytes(tuple.View(bigEndian[:len(digits)]))
	if scale > tuple.MaxPrecision || !v.HasAtMost(tuple.MaxPrecision) {
		return nil, errVariant
	}
	return text.AppendDecimal(dst, v, scale), nil
}
