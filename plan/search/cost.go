package search

// platform is what a join's cost depends on, apart from its records.
type platform struct {
	// Shuffles is true on a cluster, and Broadcasts if that can give every task a join's right side instead.
	Shuffles   bool `json:"shuffles,omitempty"`
	Broadcasts bool `json:"broadcasts,omitempty"`
}

// Costs are in nanoseconds of one core, roughly. Only their ratios choose a plan.
const (
	buildRecord, buildByte     = 40, 0.5
	probeRecord, probeMiss     = 6, 30
	outputRecord, outputByte   = 3, 0.15
	shuffleRecord, shuffleByte = 50, 4
	// entryBytes is what a table takes for a record, beyond its values. Half of the probes miss a cache of cacheBytes.
	entryBytes, cacheBytes = 24, 4 << 20
	// usualTasks is how many copies a broadcast is taken to make.
	usualTasks       = 32
	largestBroadcast = 64 << 20
)

// cost is that of a join that holds its right side in a table, and streams the left past it.
func (p platform) cost(left, right, result size) float64 {
	held := right.records * (right.width + entryBytes)
	cost := build(right) + left.records*(probeRecord+probeMiss*held/(held+cacheBytes)) + result.records*(outputRecord+outputByte*result.width)
	if !p.Shuffles {
		return cost
	}
	shuffled, broadcast := p.moving(left, right)
	return cost + min(shuffled, broadcast)
}

// moving returns what it costs a cluster to bring the sides together in either way. They are equal if it has no choice.
func (p platform) moving(left, right size) (shuffled, broadcast float64) {
	if shuffled = shuffle(left) + shuffle(right); !p.Broadcasts || !right.small {
		return shuffled, shuffled
	}
	return shuffled, usualTasks * (shuffle(right) + build(right))
}

func build(s size) float64   { return s.records * (buildRecord + buildByte*s.width) }
func shuffle(s size) float64 { return s.records * (shuffleRecord + shuffleByte*s.width) }

// isWorthwhile reports whether a plan is enough cheaper than another to rely on estimates for it, and to be noticed.
func isWorthwhile(cost, before float64) bool { return cost < 0.95*before-10_000 }
