// Package memory shares out a run's memory, and allocates its large arrays.
package memory

import (
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Budget is the memory of one run. Half is for records that are kept between pipelines, first come first served.
// The other half is working memory, shared evenly, so that what one operator has kept never starves the next.
type Budget struct {
	half int64
	kept atomic.Int64
}

// NewBudget returns a budget of that many bytes.
func NewBudget(limit int64) *Budget { return &Budget{half: limit / 2} }

// Reserve asks for memory in which to keep records. Whoever is refused spills them instead.
func (b *Budget) Reserve(bytes int64) bool {
	if b.kept.Add(bytes) > b.half {
		b.kept.Add(-bytes)
		return false
	}
	return true
}

// ReserveTable is Reserve for a join's table. A small one is never refused, or all that is joined to it would spill.
func (b *Budget) ReserveTable(bytes int64) bool {
	if bytes > b.half/16 {
		return b.Reserve(bytes)
	}
	b.kept.Add(bytes)
	return true
}

// Release returns what was reserved.
func (b *Budget) Release(bytes int64) { b.kept.Add(-bytes) }

// Share returns the working memory of each of that many holders.
func (b *Budget) Share(holders int) int64 { return max(b.half/int64(max(holders, 1)), 1<<10) }

// Available returns the machine's memory, or the container's limit if that is less.
func Available() int64 {
	least := uint64(0)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil && limit > 0 && (least == 0 || limit < least) {
			least = limit
		}
	}
	if least == 0 {
		return 2 << 30
	}
	return int64(least)
}
