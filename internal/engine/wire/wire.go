// Package wire frames the messages between Go and the Java bridge. Its twin is Frame.java.
//
// A frame is a kind (1 byte), the length of its body (4 bytes) and the body. In a body, numbers are big-endian;
// bytes, strings, lists and maps follow their length (4 bytes).
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// Greeting is the first thing that each side writes. Its number is the version of both conversations.
const Greeting = "\x00weir bridge 1\n"

// Kind says what a frame's body holds.
type Kind byte

// The frames between a task's JVM and its worker.
const (
	Task      Kind = 'T' // to the worker, first: see engine.Task
	Block     Kind = 'B' // edge, producer (to the worker) or partition (from it), and the rest is data
	End       Kind = 'E' // to the worker: no block follows
	Heartbeat Kind = 'H' // from the worker: millionths done, counters
	Report    Kind = 'R' // from the worker, last: the body is the report
	Failure   Kind = 'F' // from the worker, last: message, detail, permanent
)

// The frames between the driver and its JVM. All but the first begin with a job's number, which is 0 for the session.
const (
	Open     Kind = 'o' // to the JVM, first: see engine.Settings
	Ready    Kind = 'y' // from it: slots, shared folder
	Run      Kind = 'r' // to it: see engine.Job
	Kill     Kind = 'k' // to it
	Started  Kind = 's' // from it: the cluster's id, URL
	Reported Kind = 't' // from it: stage, task, the body of its last Heartbeat, report
	Done     Kind = 'd' // from it
	Failed   Kind = 'f' // from it: message, and the body of a worker's Failure, if any
)

// maxBody is the largest body, which is well within what a Java array holds.
const maxBody = 1 << 30

// ErrDamaged is the error for bytes that the other side cannot have meant.
var ErrDamaged = errors.New("a message from the cluster's bridge is damaged")

// ReadGreeting fails unless the other side speaks this version.
func ReadGreeting(r io.Reader) error {
	got := make([]byte, len(Greeting))
	if _, err := io.ReadFull(r, got); err != nil {
		return err
	}
	if string(got) != Greeting {
		return fmt.Errorf("expected the greeting %q, not %q: the driver and its workers must be built with one version of weir", Greeting, got)
	}
	return nil
}

// Write writes a frame whose body is head and then tail.
func Write(w io.Writer, kind Kind, head Body, tail []byte) error {
	size := len(head) + len(tail)
	if size > maxBody {
		return fmt.Errorf("%d bytes are too many to send at once between the machines of a cluster", size)
	}
	if _, err := w.Write(append(Body{byte(kind)}.Int(size), head...)); err != nil || len(tail) == 0 {
		return err
	}
	_, err := w.Write(tail)
	return err
}

// Read reads a frame, into buffer if that is large enough. It returns io.EOF only between frames.
func Read(r io.Reader, buffer []byte) (Kind, []byte, error) {
	var header [5]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > maxBody {
		return 0, nil, ErrDamaged
	}
	// The body grows as it arrives, so that a damaged length claims little memory.
	body := buffer[:0]
	for missing := int(size); missing > 0; missing = int(size) - len(body) {
		step := min(missing, max(len(body), 4<<20))
		body = slices.Grow(body, step)[:len(body)+step]
		if _, err := io.ReadFull(r, body[len(body)-step:]); err == io.EOF {
			return 0, nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, nil, err
		}
	}
	return Kind(header[0]), body, nil
}

// Body is a body that is being written. Each method appends a value.
type Body []byte

func (b Body) Int(n int) Body         { return binary.BigEndian.AppendUint32(b, uint32(n)) }
func (b Body) Long(n int64) Body      { return binary.BigEndian.AppendUint64(b, uint64(n)) }
func (b Body) Bytes(data []byte) Body { return append(b.Int(len(data)), data...) }
func (b Body) Text(s string) Body     { return append(b.Int(len(s)), s...) }

func (b Body) Bool(is bool) Body {
	if is {
		return append(b, 1)
	}
	return append(b, 0)
}

func (b Body) Texts(list []string) Body {
	b = b.Int(len(list))
	for _, s := range list {
		b = b.Text(s)
	}
	return b
}

func (b Body) TextMap(m map[string]string) Body { return appendMap(b, m, Body.Text) }
func (b Body) LongMap(m map[string]int64) Body  { return appendMap(b, m, Body.Long) }

func appendMap[V string | int64](b Body, m map[string]V, value func(Body, V) Body) Body {
	b = b.Int(len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		b = value(b.Text(key), m[key])
	}
	return b
}

// Fields takes values off a body. Once Err is set, they mean nothing.
type Fields struct {
	Rest []byte
	Err  error
}

func (f *Fields) take(n int) []byte {
	if n < 0 || n > len(f.Rest) {
		f.Rest, f.Err = nil, ErrDamaged
		return make([]byte, 8)
	}
	taken := f.Rest[:n:n]
	f.Rest = f.Rest[n:]
	return taken
}

func (f *Fields) Int() int      { return int(int32(binary.BigEndian.Uint32(f.take(4)))) }
func (f *Fields) Long() int64   { return int64(binary.BigEndian.Uint64(f.take(8))) }
func (f *Fields) Bool() bool    { return f.take(1)[0] != 0 }
func (f *Fields) Bytes() []byte { return f.take(f.Int()) }
func (f *Fields) Text() string  { return string(f.Bytes()) }

func (f *Fields) TextMap() map[string]string { return takeMap(f, f.Text) }

func takeMap[V string | int64](f *Fields, value func() V) map[string]V {
	m := map[string]V{}
	for n := f.Int(); n > 0 && f.Err == nil; n-- {
		key := f.Text()
		m[key] = value()
	}
	return m
}
