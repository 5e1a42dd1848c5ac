package cassandra

import (
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/tap/cassandra/internal/cql"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

const (
	// mostPinned is the most partitions that are asked for one by one.
	mostPinned     = 100_000
	usualPartition = 64 << 10
	longestKey     = 1<<16 - 1
)

// pinnedKeys returns the partitions that some conditions allow, if they name each column of the partition key.
func (s *schema) pinnedKeys(conditions []*expr.Expr) (keys [][]string, pinned bool) {
	keys = [][]string{nil}
	for i, c := range s.Columns[:s.PartitionKey] {
		allowed, named := table.Allowed(conditions, s.fields(), i)
		// Keys of these types can differ for Cassandra where they are equal for a filter, as 0.0 and -0.0 do.
		if !named || c.Type.IsNested() || c.Type.Field() == tuple.Float || len(allowed)*len(keys) > mostPinned {
			return nil, false
		}
		var values []string
		for _, constant := range allowed {
			// No row has a value that its column cannot hold.
			if value, err := cql.Encode(nil, &c.Type, constant, 0); err == nil {
				values = append(values, string(value))
			}
		}
		slices.Sort(values)
		var longer [][]string
		for _, value := range slices.Compact(values) {
			for _, key := range keys {
				longer = append(longer, append(slices.Clip(key), value))
			}
		}
		keys = longer
	}
	return slices.DeleteFunc(keys, func(key []string) bool {
		length := len(cql.AppendKey(nil, key))
		return length == 0 || length > longestKey
	}), true
}

// dividePinned makes a part for each node that has some of the partitions.
func (in *input) dividePinned() []part {
	parts := make([]part, len(in.links))
	for i, key := range in.keys {
		replicas := in.ring.ReplicasOf(in.partitioner.Hash(cql.AppendKey(nil, key)))
		replicas = startingAt(replicas, i%len(replicas))
		p := &parts[replicas[0]]
		p.Slices, p.Holders, p.Bytes = append(p.Slices, slice{Key: key, Nodes: replicas}), replicas[:1], p.Bytes+usualPartition
	}
	return slices.DeleteFunc(parts, func(p part) bool { return len(p.Slices) == 0 })
}
