// Package wire reads the byte formats inside a Parquet file: its footer, its pages and their encodings.
// parquet-go allocates whatever a count in the input claims, so counts are checked here before it sees them.
package wire

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// ErrDamaged is in the chain of every error that blames a file's bytes.
var ErrDamaged = errors.New("the Parquet file is damaged")

// Damaged describes what is wrong with a file's bytes.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

const (
	// maxThriftDepth is far more than Parquet's own structures nest.
	maxThriftDepth = 32
	// leastListedStruct is the size of a struct with one field. No list in Parquet has empty ones.
	leastListedStruct = 3
)

var (
	protocol     thrift.CompactProtocol
	errNotThrift = errors.New("it is not Parquet metadata")
)

// Marshal encodes one of Parquet's structures.
func Marshal[T any](v *T) ([]byte, error) { return thrift.Marshal(&protocol, v) }

// Unmarshal decodes the structure at the start of src, and returns its length. v refers to src afterwards.
// The error is io.ErrUnexpectedEOF if more bytes might help.
func Unmarshal[T any](src []byte, v *T) (int, error) {
	r := protocol.NewReaderFromBytes(src)
	if err := walk(r, thrift.STRUCT, maxThriftDepth); err == io.EOF {
		return 0, io.ErrUnexpectedEOF
	} else if err != nil {
		return 0, err
	}
	length := r.BytesRead()
	r.ResetBytes(src[:length])
	return length, thrift.NewDecoder(r).Decode(v)
}

// walk passes over one value, to see that each list has the items that it claims and that nesting ends.
func walk(r thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth == 0 {
		return errNotThrift
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		err = walkList(r, depth)
	case thrift.STRUCT:
		err = walkStruct(r, depth)
	default:
		err = errNotThrift
	}
	return err
}

func walkList(r thrift.Reader, depth int) error {
	list, err := r.ReadList()
	for ; err == nil && list.Size > 0; list.Size-- {
		start := r.BytesRead()
		if err = walk(r, list.Type, depth-1); err == nil && list.Type == thrift.STRUCT && r.BytesRead()-start < leastListedStruct {
			return errNotThrift
		}
	}
	return err
}

func walkStruct(r thrift.Reader, depth int) error {
	for {
		field, err := r.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE { // The type is the value.
			continue
		}
		if err := walk(r, field.Type, depth-1); err != nil {
			return err
		}
	}
}
