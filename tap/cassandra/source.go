package cassandra

import (
	"cmp"
	"context"
	"net"
	"slices"
	"sync"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra/internal/ring"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

// List does not connect yet.
func (t *Table) List(_ context.Context, query tap.Query) (tap.Listing, error) {
	return table.Listing(func(ctx context.Context) (tap.Input, error) {
		c, r, path, err := t.discover(ctx)
		if err != nil {
			return nil, table.Named(t, err)
		}
		s, err := c.describe(ctx, path[0], path[1])
		if err != nil {
			c.close()
			return nil, table.Named(t, err)
		}
		in := &input{reader: reader{cluster: c, schema: s, partitioner: r.Partitioner}, ring: r, workers: max(query.Workers, 1)}
		in.keys, in.pinned = s.pinnedKeys(query.Conditions)
		return in, nil
	}), nil
}

// input is a table as the process that plans sees it.
type input struct {
	reader
	ring    ring.Ring
	workers int
	// If pinned is true, keys are the only partitions that the flow's filter lets through.
	keys   [][]string
	pinned bool

	measuring sync.Once
	size      size
}

// part is what one worker or task reads.
type part struct {
	Slices []slice
	// Holders have all of it.
	Holders []int
	Bytes   float64
}

// slice is what one query reads: a partition if it has a Key, and otherwise a Range.
type slice struct {
	Range ring.Range
	Key   []string
	// Nodes are its replicas, the preferred one first.
	Nodes []int
}

const (
	largestSplit  = 64 << 20
	smallestSplit = 1 << 20
	// leastQuery keeps a size that was meant for files from asking for more queries than there are rows.
	leastQuery = 2 << 10
	// mostGuessed is the most splits for a table of unknown size.
	mostGuessed = 64
	// splitsEach is how many a worker should have, so that all end at about the same time.
	splitsEach = 4
)

func (in *input) Splits(ctx context.Context, request scheme.Request) (scheme.Splits, error) {
	volume, _, _ := in.Volume(ctx)
	parts, err := in.divide(ctx, cmp.Or(request.SplitSize, min(max(volume/int64(splitsEach*in.workers), smallestSplit), largestSplit)))
	return in.splits(parts, request), err
}

func (in *input) Volume(ctx context.Context) (bytes int64, portable bool, err error) {
	return int64(in.measure(ctx).bytes), true, nil
}

func (in *input) Sample(ctx context.Context, _ []bool) (*tap.Sample, error) {
	if in.pinned {
		return nil, nil
	}
	return &tap.Sample{Records: in.measure(ctx).rows}, nil
}

func (in *input) divide(ctx context.Context, size int64) ([]part, error) {
	if in.pinned {
		return in.dividePinned(), nil
	}
	if size = max(size, leastQuery); in.measure(ctx).unknown {
		size = max(size, unknownVolume/mostGuessed)
	}
	pieces, err := in.weigh(ctx, float64(size))
	if err != nil {
		return nil, table.Named(in.table, err)
	}
	var parts []part
	for _, split := range in.partitioner.Splits(pieces, float64(size)) {
		p := part{Holders: split.Holders, Bytes: split.Bytes}
		for _, piece := range split.Pieces {
			p.Slices = append(p.Slices, slice{Range: piece.Range, Nodes: startingAt(piece.Replicas, slices.Index(piece.Replicas, split.Holders[0]))})
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func startingAt(nodes []int, first int) []int { return slices.Concat(nodes[first:], nodes[:first]) }

// shared is what every task needs to know.
type shared struct {
	Nodes       []node
	Schema      schema
	Partitioner ring.Partitioner
}

func (in *input) Divide(ctx context.Context, division tap.Division) ([]byte, []tap.Part, error) {
	parts, err := in.divide(ctx, division.Size)
	nodes := in.nodes()
	addresses := make([]string, len(nodes))
	for i, n := range nodes {
		addresses[i], _, _ = net.SplitHostPort(n.Address)
	}
	names := table.HostNames(ctx, addresses)
	portable := make([]tap.Part, len(parts))
	for i, p := range parts {
		portable[i] = tap.Part{Data: pack.Bytes(p), Size: int64(p.Bytes)}
		for _, holder := range p.Holders {
			portable[i].Hosts = append(portable[i].Hosts, names[holder]...)
		}
	}
	return pack.Bytes(shared{nodes, in.schema, in.partitioner}), portable, err
}

// Resume opens one part in a cluster's task, which connects only to that part's replicas.
func (t *Table) Resume(_ context.Context, packedShared, packedPart []byte) (tap.Input, error) {
	s, sharedErr := pack.Value[shared](packedShared)
	p, partErr := pack.Value[part](packedPart)
	c, err := newCluster(t, s.Nodes)
	if err = cmp.Or(sharedErr, partErr, err); err != nil {
		return nil, table.Named(t, err)
	}
	return &resumed{reader{cluster: c, schema: s.Schema, partitioner: s.Partitioner}, p}, nil
}

type resumed struct {
	reader
	part part
}

func (r *resumed) Splits(_ context.Context, request scheme.Request) (scheme.Splits, error) {
	return r.splits([]part{r.part}, request), nil
}

// reader is what an input is in both places.
type reader struct {
	*cluster
	schema      schema
	partitioner ring.Partitioner
}

func (r *reader) Fields() tuple.Fields { return r.schema.fields() }

func (r *reader) Close() error {
	r.close()
	return nil
}
