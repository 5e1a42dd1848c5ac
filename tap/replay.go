package tap

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/weir/weir/scheme"
)

// replayMemory is how much of a pipe is kept in memory. The rest goes to a temporary file.
const replayMemory = 4 << 20

// replay lets a pipe be read from its start again, by keeping what is read while its fields are found.
type replay struct {
	name string
	pump *pump
	temp string

	mutex    sync.Mutex
	settled  bool // nothing more is kept
	memory   []byte
	overflow *os.File
	// taken counts the bytes read from the pipe, and kept those of them that can be read again.
	taken, kept int64
}

// newReplay starts to read standard input, or else the pipe at path.
func newReplay(f *file, temp string) *replay {
	r := &replay{name: f.name, temp: temp}
	if f.name == standardStream {
		r.name, r.pump = "standard input", startPump(os.Stdin.Read, func() {})
		return r
	}
	var pipe *os.File
	read := func(p []byte) (n int, err error) {
		if pipe == nil { // Opening a FIFO waits for its writer.
			if pipe, err = os.Open(f.Path); err != nil {
				return 0, err
			}
		}
		return pipe.Read(p)
	}
	r.pump = startPump(read, func() { pipe.Close() })
	return r
}

func (r *replay) forScheme(a *archive) scheme.File {
	return scheme.File{Name: r.name, Stream: func(ctx context.Context) (io.ReadCloser, error) {
		var content io.ReadCloser = &replayReader{ctx: ctx, replay: r}
		if a != nil {
			content = a.unpack(r.name, content)
		}
		return content, nil
	}}
}

// settle ends the keeping: the pipe will be read only once more.
func (r *replay) settle() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.settled = true
}

func (r *replay) readAt(ctx context.Context, p []byte, offset int64) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch inMemory := int64(len(r.memory)); {
	case offset < inMemory:
		return copy(p, r.memory[offset:]), nil
	case offset < r.kept:
		return r.overflow.ReadAt(p[:min(int64(len(p)), r.kept-offset)], offset-inMemory)
	case offset < r.taken:
		return 0, fmt.Errorf("%s cannot be read twice", r.name)
	}
	n, err := r.pump.read(ctx, p)
	if r.taken += int64(n); !r.settled {
		if err := r.keep(p[:n]); err != nil {
			return 0, fmt.Errorf("cannot keep %s while its fields are found (declare them, or choose another temporary folder): %w", r.name, err)
		}
	}
	return n, err
}

func (r *replay) keep(data []byte) (err error) {
	if r.kept < replayMemory {
		r.memory = append(r.memory, data...)
		r.kept += int64(len(data))
		return nil
	}
	if r.overflow == nil {
		if r.overflow, err = os.CreateTemp(r.temp, "weir-pipe-"); err != nil {
			return err
		}
		_ = os.Remove(r.overflow.Name()) // Where the system allows it, not even a killed run leaves the file.
	}
	n, err := r.overflow.Write(data)
	r.kept += int64(n)
	return err
}

func (r *replay) close() {
	close(r.pump.stopped)
	if r.overflow != nil {
		r.overflow.Close()
		_ = os.Remove(r.overflow.Name())
	}
}

type replayReader struct {
	ctx    context.Context
	replay *replay
	offset int64
}

func (r *replayReader) Read(p []byte) (int, error) {
	n, err := r.replay.readAt(r.ctx, p, r.offset)
	r.offset += int64(n)
	return n, err
}

func (r *replayReader) Close() error { return nil }
