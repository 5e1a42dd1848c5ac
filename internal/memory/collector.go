package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// slack is the least garbage that is worth a collection.
	slack = 64 << 20
	// smallestHeap is the size below which the runtime takes a heap to be that size.
	smallestHeap = 4 << 20
)

// TuneCollector fits the garbage collector to a process that only runs flows, and may use so many bytes.
// GOMEMLIMIT and GOGC have the last word.
func TuneCollector(limit int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit)
	}
	if os.Getenv("GOGC") == "" {
		p := new(pacer)
		p.collected(0)
		beforeLarge.Store(new(p.allow))
	}
}

// pacer lets the heap grow by slack or double, whichever is more, not counting the engine's large arrays.
// A collection slows all workers while it lasts, and most runs then need none.
type pacer struct {
	mu sync.Mutex
	// live is the heap after the last collection. large counts the arrays since, and allowed is how many it has room for.
	live, large, allowed uint64
}

func (p *pacer) collected(live uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live, p.large, p.allowed = live, 0, 0
	p.apply()
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		p.collected(sample[0].Value.Uint64())
	}, struct{}{})
}

func (p *pacer) allow(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Each change stops the world, so it allows a little ahead.
	if p.large += uint64(bytes); p.large > p.allowed {
		p.allowed = p.large + p.large/4
		p.apply()
	}
}

func (p *pacer) apply() {
	debug.SetGCPercent(int(100 * (max(slack, p.live) + p.allowed) / max(p.live, smallestHeap)))
}
