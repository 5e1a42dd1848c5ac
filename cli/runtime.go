package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/weir/weir/internal/memory"
)

const (
	// overhead is what the runtime and the I/O buffers need beside a run's budget.
	overhead = 24 << 20
	// slack is the least garbage that is worth a collection.
	slack = 64 << 20
	// smallestHeap is the size below which the runtime takes a heap to be that size.
	smallestHeap = 4 << 20
)

// tuneRuntime fits the garbage collector to a run with that budget, which is 0 for the default.
// GOMEMLIMIT and GOGC have the last word.
func tuneRuntime(budget int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		limit := budget + budget/2
		if budget == 0 {
			limit = memory.Available() / 4 * 3
		}
		debug.SetMemoryLimit(limit + overhead)
	}
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace lets a heap of that live size grow by slack or double, whichever is more, and does so anew after each collection.
func pace(live uint64) {
	debug.SetGCPercent(int(max(100, 100*slack/max(live, smallestHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
