package sequencefile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const bufferSize = 64 << 10

var (
	errDamaged  = errors.New("the SequenceFile is damaged")
	errCutShort = damaged("it was cut short, or is still being written")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", errDamaged, fmt.Errorf(format, args...))
}

// input reads a file's parts in order. Its first error sticks, and later reads give zeros.
type input struct {
	*bufio.Reader
	offset int64
	err    error
}

func newInput(r io.Reader) *input { return &input{Reader: bufio.NewReaderSize(r, bufferSize)} }

func (in *input) fail(err error) {
	if err == io.EOF {
		err = errCutShort
	}
	if in.err == nil {
		in.err = err
	}
}

func (in *input) atEnd() bool {
	_, err := in.Peek(1)
	return err == io.EOF
}

// next returns n bytes, which must fit the buffer. They are valid until the next read.
func (in *input) next(n int) []byte {
	b, err := in.Peek(n)
	if in.err != nil || err != nil {
		in.fail(err)
		return make([]byte, n)
	}
	in.skip(n)
	return b
}

func (in *input) skip(n int) {
	if in.err == nil {
		n, err := in.Discard(n)
		in.offset += int64(n)
		in.fail(err)
	}
}

// append takes n bytes. dst grows as they arrive, so a false length costs no memory.
func (in *input) append(dst []byte, n int) []byte {
	for n > 0 && in.err == nil {
		step := min(n, bufferSize)
		dst, n = append(dst, in.next(step)...), n-step
	}
	return dst
}

func (in *input) int32() int { return int(int32(binary.BigEndian.Uint32(in.next(4)))) }

// length reads a variable-length integer that counts something.
func (in *input) length() int {
	ahead, err := in.Peek(maxVIntSize)
	v, rest, ok := cutVInt(ahead)
	switch {
	case !ok:
		in.fail(err)
	case v != int64(int32(v)) || v < 0:
		in.fail(damaged("a length at byte %d is out of range", in.offset))
	}
	if in.skip(len(ahead) - len(rest)); in.err != nil {
		return 0
	}
	return int(v)
}
