package cassandra

import (
	"context"
	"fmt"
	"slices"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/tap/cassandra/internal/ring"
)

// size is a guess at what there is to read. It decides only how the work is shared, so finding it cannot fail.
type size struct {
	bytes, rows float64
	estimates   []ring.Estimate
	// unknown is true if nothing is behind the guess.
	unknown bool
}

const (
	usualCell     = 24
	unknownVolume = 256 << 20
	sampledRows   = 1000
	// sampledNodes are enough to know the density of hashed keys.
	sampledNodes = 6
	sizingTime   = 10 * time.Second
)

func (in *input) measure(ctx context.Context) size {
	in.measuring.Do(func() {
		if in.pinned {
			in.size.bytes = float64(len(in.keys)) * usualPartition
			return
		}
		ctx, cancel := context.WithTimeout(ctx, sizingTime)
		defer cancel()
		s, usualRow := &in.size, float64(usualCell*len(in.schema.Columns))
		s.estimates = in.estimate(ctx)
		if s.bytes = in.ring.Total(s.estimates); s.bytes == 0 {
			// Estimates are minutes old, and leave out what is still in memory.
			rows, known := in.countRows(ctx)
			if s.bytes, s.unknown = rows*usualRow, !known; s.unknown {
				s.bytes = unknownVolume
			}
		}
		s.rows = s.bytes / usualRow
	})
	return in.size
}

// estimate asks nodes, each of which knows only the ranges of which it is the first replica.
func (in *input) estimate(ctx context.Context) []ring.Estimate {
	asked := make([]bool, len(in.links))
	var nodes []int
	for _, piece := range in.ring.Pieces {
		for _, node := range piece.Replicas {
			if !asked[node] && (len(nodes) < sampledNodes || in.partitioner == ring.ByteOrdered) {
				asked[node], nodes = true, append(nodes, node)
			}
		}
	}
	found := make([][]ring.Estimate, len(nodes))
	var group errgroup.Group
	group.SetLimit(16)
	for i, node := range nodes {
		group.Go(func() error {
			return in.links[node].run(ctx, in.cluster, func(s *gocql.Session) error {
				iter := s.Query("SELECT range_start, range_end, partitions_count, mean_partition_size FROM system.size_estimates "+
					"WHERE keyspace_name = ? AND table_name = ?", in.schema.Keyspace, in.schema.Name).Consistency(gocql.LocalOne).IterContext(ctx)
				var from, to string
				var partitions, mean int64
				for iter.Scan(&from, &to, &partitions, &mean) {
					start, startErr := in.partitioner.Parse(from)
					end, endErr := in.partitioner.Parse(to)
					if startErr == nil && endErr == nil && (start < end || end == "") {
						found[i] = append(found[i], ring.Estimate{Range: ring.Range{Start: start, End: end}, Bytes: float64(partitions) * float64(mean)})
					}
				}
				return iter.Close()
			})
		})
	}
	_ = group.Wait()
	return slices.Concat(found...)
}

// countRows sees how far round the ring the first rows reach.
func (in *input) countRows(ctx context.Context) (count float64, known bool) {
	tokens, err := in.firstTokens(ctx, ring.Range{}, sampledRows)
	if err != nil || len(tokens) < sampledRows {
		return float64(len(tokens)), err == nil
	}
	share := in.partitioner.Share(ring.Range{End: tokens[len(tokens)-1]})
	// A few wide partitions say little of the others.
	return sampledRows / share, in.partitioner != ring.ByteOrdered && share > 0 && len(slices.Compact(tokens)) >= 10
}

func (in *input) firstTokens(ctx context.Context, within ring.Range, count int) ([]ring.Token, error) {
	where, values := in.where(slice{Range: within})
	return rows(ctx, in.cluster, in.ring.ReplicasOf(within.Start+"\x00"), func(iter *gocql.Iter, token *ring.Token) bool {
		var value raw
		found := iter.Scan(&value)
		*token = in.partitioner.FromValue([]byte(value))
		return found
	}, fmt.Sprintf("SELECT %s FROM %s%s LIMIT %d", in.schema.token(), in.schema.quoted(), where, count), values...)
}

// weigh returns the ring's pieces, ready to be cut into splits of that size.
func (in *input) weigh(ctx context.Context, splitSize float64) ([]ring.Piece, error) {
	s := in.measure(ctx)
	pieces := in.ring.Weigh(s.bytes, s.estimates)
	if in.partitioner != ring.ByteOrdered {
		return pieces, nil
	}
	var narrowed []ring.Piece
	for _, piece := range pieces {
		if s.unknown {
			// All that can be learnt is which pieces have any keys.
			piece.Bytes = 1
		} else if piece.Bytes <= splitSize {
			narrowed = append(narrowed, piece)
			continue
		}
		parts, err := ring.Narrow(piece, func(within ring.Range) (ring.Token, error) {
			tokens, err := in.firstTokens(ctx, within, 1)
			return append(tokens, "")[0], err
		})
		if err != nil {
			return nil, err
		}
		narrowed = append(narrowed, parts...)
	}
	if s.unknown {
		var occupied float64
		for _, piece := range narrowed {
			occupied += piece.Bytes
		}
		for i := range narrowed {
			narrowed[i].Bytes *= s.bytes / max(occupied, 1)
		}
	}
	return narrowed, nil
}
