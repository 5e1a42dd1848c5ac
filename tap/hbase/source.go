package hbase

import (
	"cmp"
	"context"
	"net"
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

// usualRegion stands in for a region's size, which only the master knows.
const usualRegion = 256 << 20

type input struct {
	*cluster
	layout layout
	parts  []part
}

// part is what was wanted of one region when the table was opened. It is read by its keys, wherever they are by then.
type part struct {
	Region region
	Wanted []keys
}

func (t *Table) newInput(regions []region) (*input, error) {
	l, layoutErr := t.sourceLayout()
	c, err := newCluster(t, regions)
	return &input{cluster: c, layout: l}, cmp.Or(layoutErr, err)
}

// List does not connect yet.
func (t *Table) List(_ context.Context, query tap.Query) (tap.Listing, error) {
	return table.Listing(func(ctx context.Context) (tap.Input, error) {
		in, err := t.newInput(nil)
		if err != nil {
			return nil, err
		}
		regions, err := in.open(ctx)
		if err != nil {
			in.client.Close()
			return nil, table.Named(t, err)
		}
		in.parts = divide(regions, in.layout.wanted(query.Conditions))
		return in, nil
	}), nil
}

// wanted returns, in order, the keys that some conditions leave. Only strings and bytes sort as their rows do.
func (l layout) wanted(conditions []*expr.Expr) []keys {
	fields, bounds := l.fields(), keys{}
	if fields[0].Type != tuple.String && fields[0].Type != tuple.Bytes {
		return []keys{bounds}
	}
	for _, condition := range conditions {
		c, isSimple := table.Comparison(condition, fields)
		if !isSimple || c.Field != 0 || len(c.Value.Strings[0]) >= longestKey {
			continue
		}
		key, after := c.Value.Strings[0], c.Value.Strings[0]+"\x00"
		bounds, _ = bounds.within(map[expr.Relation]keys{
			expr.Less: {End: key}, expr.LessOrEqual: {End: after}, expr.Greater: {Start: after}, expr.GreaterOrEqual: {Start: key},
		}[c.Relation])
	}
	allowed, named := table.Allowed(conditions, fields, 0)
	if !named || slices.ContainsFunc(allowed, func(key *tuple.Column) bool { return len(key.Strings[0]) >= longestKey }) {
		return []keys{bounds}
	}
	var points []keys
	for _, key := range allowed {
		if point, isLeft := bounds.within(keys{key.Strings[0], key.Strings[0] + "\x00"}); isLeft {
			points = append(points, point)
		}
	}
	slices.SortFunc(points, func(a, b keys) int { return cmp.Compare(a.Start, b.Start) })
	return slices.Compact(points)
}

func divide(regions []region, wanted []keys) (parts []part) {
	for _, k := range wanted {
		for _, r := range regions[regionOf(regions, k.Start):] {
			shared, overlaps := k.within(r.Keys)
			if !overlaps {
				break
			}
			if len(parts) == 0 || parts[len(parts)-1].Region != r {
				parts = append(parts, part{Region: r})
			}
			parts[len(parts)-1].Wanted = append(parts[len(parts)-1].Wanted, shared)
		}
	}
	return parts
}

func (in *input) Fields() tuple.Fields { return in.layout.fields() }

func (in *input) Splits(_ context.Context, request scheme.Request) (scheme.Splits, error) {
	return table.Splits(in.parts, func(ctx context.Context, p part, out scheme.Receiver) error {
		return in.read(ctx, p, request, out)
	}), nil
}

func (in *input) Close() error {
	in.client.Close()
	return nil
}

func (in *input) Volume(context.Context) (bytes int64, portable bool, err error) {
	return int64(len(in.parts)) * usualRegion, true, nil
}

func (in *input) Divide(context.Context, tap.Division) (shared []byte, parts []tap.Part, err error) {
	for _, p := range in.parts {
		host, _, _ := net.SplitHostPort(p.Region.Server)
		parts = append(parts, tap.Part{Data: pack.Bytes(p), Size: usualRegion, Hosts: []string{host}})
	}
	return nil, parts, nil
}

// Resume opens one region in a cluster's task, which asks for no other unless that one has moved or split.
func (t *Table) Resume(_ context.Context, _, packed []byte) (tap.Input, error) {
	p, unpackErr := pack.Value[part](packed)
	in, err := t.newInput([]region{p.Region})
	if err = cmp.Or(unpackErr, err); err != nil {
		return nil, table.Named(t, err)
	}
	in.parts = []part{p}
	return in, nil
}
