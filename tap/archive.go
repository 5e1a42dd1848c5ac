package tap

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// archive is a way to compress a whole file.
type archive struct {
	name, extension string
	unpackers       sync.Pool
	newUnpacker     func() unpacker
	newPacker       func() packer
}

// unpacker reads every member of an archive.
type unpacker interface {
	io.Reader
	Reset(packed io.Reader) error
}

// packer appends data to dst as one member. Members can be joined in any order. It is for one goroutine.
type packer func(dst, data []byte) []byte

var archives = []*archive{
	{name: "gzip", extension: ".gz", newUnpacker: func() unpacker { return new(gzip.Reader) }, newPacker: newGzipPacker},
	{name: "zstd", extension: ".zst", newUnpacker: newZstdUnpacker, newPacker: newZstdPacker},
	{name: "bzip2", extension: ".bz2", newUnpacker: func() unpacker { return new(bzip2Unpacker) }},
}

func archiveNames() []string {
	names := []string{"none"}
	for _, a := range archives {
		names = append(names, a.name)
	}
	return names
}

func archiveByExtension(name string) *archive {
	for _, a := range archives {
		if strings.EqualFold(path.Ext(name), a.extension) {
			return a
		}
	}
	return nil
}

// archiveOf returns how the tap packs or unpacks a file of that name, or nil if it does not.
func (t *FileTap) archiveOf(name string) *archive {
	if t.compression == "" {
		return archiveByExtension(name)
	}
	for _, a := range archives {
		if a.name == t.compression {
			return a
		}
	}
	return nil
}

func newGzipPacker() packer {
	w := gzip.NewWriter(nil)
	return func(dst, data []byte) []byte {
		packed := bytes.NewBuffer(dst) // Writing to it cannot fail.
		w.Reset(packed)
		_, _ = w.Write(data)
		_ = w.Close()
		return packed.Bytes()
	}
}

func newZstdPacker() packer {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
	return func(dst, data []byte) []byte { return w.EncodeAll(data, dst) }
}

func newZstdUnpacker() unpacker {
	r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false)) // It starts no goroutine.
	return r
}

type bzip2Unpacker struct{ io.Reader }

func (u *bzip2Unpacker) Reset(packed io.Reader) error {
	u.Reader = bzip2.NewReader(packed)
	return nil
}

var errCutShort = errors.New("archive is cut short")

// unpacking is the content of an archive.
type unpacking struct {
	archive *archive
	name    string
	packed  io.Closer
	state   *unpackState
	err     error
}

// unpackState is the memory that one file hands on to the next.
type unpackState struct {
	unpacker unpacker
	buffer   *bufio.Reader
}

// unpack returns the content of packed, which it closes in turn. A file of no bytes has no content.
func (a *archive) unpack(name string, packed io.ReadCloser) io.ReadCloser {
	state, _ := a.unpackers.Get().(*unpackState)
	if state == nil {
		state = &unpackState{unpacker: a.newUnpacker(), buffer: bufio.NewReaderSize(nil, 128<<10)}
	}
	state.buffer.Reset(packed)
	_, err := state.buffer.Peek(1)
	if err == nil {
		err = state.unpacker.Reset(state.buffer)
	}
	return &unpacking{archive: a, name: name, packed: packed, state: state, err: err}
}

func (u *unpacking) Read(p []byte) (n int, err error) {
	if u.err == nil {
		n, u.err = u.state.unpacker.Read(p)
	}
	switch {
	case u.err == nil || u.err == io.EOF:
		return n, u.err
	case errors.Is(u.err, io.ErrUnexpectedEOF):
		// That error is not passed on, since callers of io.ReadFull take it for a short last block.
		return n, fmt.Errorf("%s: the %s %w", u.name, u.archive.name, errCutShort)
	}
	return n, fmt.Errorf("%s: cannot unpack it as %s: %w", u.name, u.archive.name, u.err)
}

func (u *unpacking) Close() error {
	if u.state == nil {
		return nil
	}
	u.archive.unpackers.Put(u.state)
	u.state, u.err = nil, io.ErrClosedPipe
	return u.packed.Close()
}
