package tap

import (
	"context"
	"io"
	"sync"
)

const chunkSize = 256 << 10

var chunkBuffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// copyChunks is io.Copy with a large buffer, until ctx ends.
func copyChunks(ctx context.Context, to io.Writer, from io.Reader) (int64, error) {
	buffer := chunkBuffers.Get().(*[chunkSize]byte)
	defer chunkBuffers.Put(buffer)
	return io.CopyBuffer(to, cancellable{ctx, from}, buffer[:])
}

// cancellable lets a long read of the local disk be interrupted.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
