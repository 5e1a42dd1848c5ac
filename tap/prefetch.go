package tap

import (
	"context"
	"io"
	"sync"
)

const (
	// largestPrefetched is the size up to which a request costs more than the bytes that it brings.
	largestPrefetched = 1 << 20
	// prefetchMemory bounds what one source holds. Half of it may be kept from the finding of fields to the reading.
	prefetchMemory = 16 << 20
)

// prefetcher fetches the small files of a remote store before they are opened, so that the time that each request
// takes is not spent by a worker. It expects passes over the files in about their order.
type prefetcher struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	files   []*file
	places  map[*file]int

	mutex   sync.Mutex
	fetches []*fetch
	// next is the first file that this pass has not asked for.
	next       int
	held, kept int64
}

type fetch struct {
	done chan struct{}
	// content is nil if the fetch failed. The file is then opened directly, which reports why.
	content []byte
	kept    bool
}

// prefetch serves files from memory until stop is called. It fetches none before the first is opened.
func prefetch(ctx context.Context, files []*file) (stop func()) {
	p := &prefetcher{places: map[*file]int{}}
	for _, f := range files {
		if f.store == nil || f.Size == 0 || f.Size > largestPrefetched {
			continue
		}
		if traits := f.store.Traits(); traits.ReadSize > 0 && traits.Parallel > 1 {
			f.prefetcher, p.places[f], p.files = p, len(p.files), append(p.files, f)
		}
	}
	p.fetches = make([]*fetch, len(p.files))
	p.ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return func() {
		p.mutex.Lock()
		p.cancel()
		p.fetches = nil
		p.mutex.Unlock()
		p.running.Wait()
	}
}

// content returns a file's stored bytes, or nil if it has to be opened directly.
func (p *prefetcher) content(ctx context.Context, f *file) []byte {
	if p == nil {
		return nil
	}
	wanted := p.take(p.places[f])
	if wanted == nil {
		return nil
	}
	select {
	case <-wanted.done:
		return wanted.content
	case <-ctx.Done():
		return nil
	}
}

func (p *prefetcher) take(i int) *fetch {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.fetches == nil {
		return nil
	}
	if p.fetches[i] == nil { // Another pass has begun.
		p.next = i
	}
	for end := min(i+p.files[i].store.Traits().Parallel, len(p.files)); p.next < end; p.next++ {
		if p.fetches[p.next] != nil {
			continue
		}
		if p.held+p.files[p.next].Size > prefetchMemory {
			break
		}
		p.start(p.next)
	}
	taken, size := p.fetches[i], p.files[i].Size
	switch {
	case taken == nil || taken.kept:
	case p.kept+size <= prefetchMemory/2:
		taken.kept, p.kept = true, p.kept+size
	default:
		p.fetches[i], p.held = nil, p.held-size
	}
	return taken
}

func (p *prefetcher) start(i int) {
	f, started := p.files[i], &fetch{done: make(chan struct{})}
	p.fetches[i], p.held = started, p.held+f.Size
	p.running.Go(func() {
		defer close(started.done)
		r, err := f.openStored(p.ctx)
		if err != nil {
			return
		}
		defer r.Close()
		content := make([]byte, f.Size)
		if _, err := io.ReadFull(r, content); err == nil {
			started.content = content
		}
	})
}
