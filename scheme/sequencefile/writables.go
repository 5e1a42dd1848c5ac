package sequencefile

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// writable is a Java class, and how it serialises a value.
type writable struct {
	class string
	Type  tuple.Type
	// decode sets a row to the value that is the whole of src, if it is one. A string points into src.
	decode func(src []byte, c *tuple.Column, row int) bool
	// encode appends a row's value, if the class can hold it.
	encode func(dst []byte, c *tuple.Column, row int) (out []byte, fits bool)
}

const ioPackage = "org.apache.hadoop.io."

var (
	textWritable = &writable{ioPackage + "Text", tuple.String, decodeText, encodeText}
	nullWritable = &writable{ioPackage + "NullWritable", tuple.String, decodeNull, encodeNull}
	// rawWritable stands for any other class, in a field that is declared as bytes.
	rawWritable = &writable{Type: tuple.Bytes, decode: func(src []byte, c *tuple.Column, row int) bool {
		c.Strings[row] = tuple.View(src)
		return true
	}}

	// writables has the default for each type before the others of that type.
	writables = []*writable{
		textWritable, nullWritable,
		fixedInt("LongWritable", 8), fixedInt("IntWritable", 4), fixedInt("ShortWritable", 2), fixedInt("ByteWritable", 1),
		variableInt("VLongWritable", 8), variableInt("VIntWritable", 4),
		{ioPackage + "DoubleWritable", tuple.Float, decodeDouble, encodeDouble},
		{ioPackage + "FloatWritable", tuple.Float, decodeFloat, encodeFloat},
		{ioPackage + "BooleanWritable", tuple.Bool, decodeBoolean, encodeBoolean},
		{ioPackage + "BytesWritable", tuple.Bytes, decodeBytes, encodeBytes},
		{"org.apache.hadoop.hbase.io.ImmutableBytesWritable", tuple.Bytes, decodeBytes, encodeBytes},
	}
)

func (w *writable) name() string { return w.class[strings.LastIndexByte(w.class, '.')+1:] }

// writableNamed takes a class's name, with or without its package.
func writableNamed(name string) (*writable, error) {
	var names []string
	for _, w := range writables {
		if w.class == name || w.name() == name {
			return w, nil
		}
		names = append(names, w.name())
	}
	return nil, suggest.Unknown("Writable", name, names)
}

// writableFor returns the usual class for a type. Those that Hadoop has none for are written as text.
func writableFor(t tuple.Type) *writable {
	for _, w := range writables {
		if w.Type == t {
			return w
		}
	}
	return textWritable
}

// narrow keeps the lowest size bytes of v, with their sign.
func narrow(v int64, size int) int64 { return v << (64 - 8*size) >> (64 - 8*size) }

func fixedInt(name string, size int) *writable {
	decode := func(src []byte, c *tuple.Column, row int) bool {
		if len(src) != size {
			return false
		}
		var v int64
		for _, b := range src {
			v = v<<8 | int64(b)
		}
		c.Ints[row] = narrow(v, size)
		return true
	}
	encode := func(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
		v := c.Ints[row]
		return binary.BigEndian.AppendUint64(dst, uint64(v)<<(64-8*size))[:len(dst)+size], narrow(v, size) == v
	}
	return &writable{ioPackage + name, tuple.Int, decode, encode}
}

func variableInt(name string, size int) *writable {
	decode := func(src []byte, c *tuple.Column, row int) (ok bool) {
		c.Ints[row], src, ok = cutVInt(src)
		return ok && len(src) == 0
	}
	encode := func(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
		v := c.Ints[row]
		return appendVInt(dst, v), narrow(v, size) == v
	}
	return &writable{ioPackage + name, tuple.Int, decode, encode}
}

func decodeText(src []byte, c *tuple.Column, row int) bool {
	length, content, ok := cutVInt(src)
	c.Strings[row] = tuple.View(content)
	return ok && length == int64(len(content))
}

func encodeText(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
	return appendText(dst, c.Strings[row]), len(c.Strings[row]) <= largestValue
}

func decodeBytes(src []byte, c *tuple.Column, row int) bool {
	if len(src) < 4 {
		return false
	}
	c.Strings[row] = tuple.View(src[4:])
	return int(binary.BigEndian.Uint32(src)) == len(src)-4
}

func encodeBytes(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
	s := c.Strings[row]
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(s))), s...), len(s) <= largestValue
}

func decodeNull(src []byte, c *tuple.Column, row int) bool {
	c.SetNull(row)
	return len(src) == 0
}

func encodeNull(dst []byte, c *tuple.Column, row int) ([]byte, bool) { return dst, c.IsNull(row) }

func decodeDouble(src []byte, c *tuple.Column, row int) bool {
	if len(src) == 8 {
		c.Floats[row] = math.Float64frombits(binary.BigEndian.Uint64(src))
	}
	return len(src) == 8
}

func encodeDouble(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(c.Floats[row])), true
}

func decodeFloat(src []byte, c *tuple.Column, row int) bool {
	if len(src) == 4 {
		c.Floats[row] = float64(math.Float32frombits(binary.BigEndian.Uint32(src)))
	}
	return len(src) == 4
}

func encodeFloat(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
	v := c.Floats[row]
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v))), float64(float32(v)) == v || math.IsNaN(v)
}

func decodeBoolean(src []byte, c *tuple.Column, row int) bool {
	c.Bools[row] = len(src) == 1 && src[0] != 0
	return len(src) == 1
}

func encodeBoolean(dst []byte, c *tuple.Column, row int) ([]byte, bool) {
	if c.Bools[row] {
		return append(dst, 1), true
	}
	return append(dst, 0), true
}
