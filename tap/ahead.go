package tap

import (
	"context"
	"io"
	"sync"
)

// chunksAhead is how many chunks may wait to be read.
const chunksAhead = 4

// chunk is what one read gave.
type chunk struct {
	buffer *[chunkSize]byte
	data   []byte
	err    error
}

// pump reads on a goroutine of its own, so that its reader need not wait for that work, and can be cancelled.
type pump struct {
	chunks  chan chunk
	stopped chan struct{}
	current chunk
}

// startPump calls read until that fails or the pump is stopped, then calls finish, and then closes chunks.
func startPump(read func(p []byte) (int, error), finish func()) *pump {
	p := &pump{chunks: make(chan chunk, chunksAhead), stopped: make(chan struct{})}
	go func() {
		defer close(p.chunks)
		defer finish()
		for {
			buffer := chunkBuffers.Get().(*[chunkSize]byte)
			n, err := read(buffer[:])
			select {
			case p.chunks <- chunk{buffer: buffer, data: buffer[:n], err: err}:
			case <-p.stopped:
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return p
}

// read is for one goroutine at a time.
func (p *pump) read(ctx context.Context, dst []byte) (int, error) {
	for len(p.current.data) == 0 {
		if p.current.buffer != nil {
			chunkBuffers.Put(p.current.buffer)
			p.current.buffer = nil
		}
		if p.current.err != nil {
			return 0, p.current.err
		}
		select {
		case next, open := <-p.chunks:
			if p.current = next; !open {
				p.current.err = io.ErrClosedPipe
			}
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	n := copy(dst, p.current.data)
	p.current.data = p.current.data[n:]
	return n, nil
}

// aheadReader unpacks an archive while its content is parsed. The first chunk is read directly, so that small files
// and headers cost no goroutine.
type aheadReader struct {
	ctx    context.Context
	source io.ReadCloser
	direct int
	pump   *pump
	closed sync.Once
}

func readAhead(ctx context.Context, source io.ReadCloser) io.ReadCloser {
	return &aheadReader{ctx: ctx, source: source}
}

func (r *aheadReader) Read(p []byte) (int, error) {
	if r.direct <= chunkSize {
		n, err := r.source.Read(p)
		r.direct += n
		return n, err
	}
	if r.pump == nil {
		r.pump = startPump(r.fill, func() { r.source.Close() })
	}
	return r.pump.read(r.ctx, p)
}

func (r *aheadReader) fill(p []byte) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = r.source.Read(p[filled:])
		filled += n
	}
	return filled, err
}

func (r *aheadReader) Close() (err error) {
	r.closed.Do(func() {
		if r.pump == nil {
			err = r.source.Close()
			return
		}
		close(r.pump.stopped)
		for range r.pump.chunks { // This waits for the source to be closed.
		}
	})
	return err
}
