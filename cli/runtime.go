package cli

import "github.com/weir/weir/internal/memory"

// overhead is what the runtime and the I/O buffers need beside a run's budget.
const overhead = 24 << 20

// tuneRuntime fits the garbage collector to a run with that budget, which is 0 for the default.
func tuneRuntime(budget int64) {
	limit := budget + budget/2
	if budget == 0 {
		limit = memory.Available() / 4 * 3
	}
	memory.TuneCollector(limit + overhead)
}
