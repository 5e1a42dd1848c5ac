package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/weir/weir/tap/hbase/internal/rpc"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

const (
	longestKey = 1<<15 - 1
	// cellOverhead is about what a cell takes here beside its value.
	cellOverhead = 200
	bufferWeight = 4 << 20
	// requestRows, with a put and a delete for each, are below what a server warns of.
	requestRows = 2000
)

// puts is what the writers of one process share.
type puts struct {
	*cluster
	layout layout
	// positions are those of the layout's columns among the fields.
	positions []int
	stamps    table.Stamps
	// sequence is nil in a task.
	sequence *table.Sequence
	slots    table.Slots
}

type writer struct {
	*puts
	records []record
	weight  int
}

type record struct {
	key string
	// put has its values, and clear its nulls.
	put, clear *pb.MutationProto
	// stamp is that of all its cells.
	stamp *uint64
}

func (w *writer) Write(b *tuple.Batch, faults *tuple.Faults) error {
	var arena tuple.Arena
	for row := range b.Len {
		if r, err := w.encode(b, row, &arena); err != nil {
			faults.Add(row, err)
		} else {
			w.records = append(w.records, r)
		}
	}
	return nil
}

func (w *writer) encode(b *tuple.Batch, row int, arena *tuple.Arena) (record, error) {
	r := record{put: &pb.MutationProto{MutateType: pb.MutationProto_PUT.Enum()}, clear: &pb.MutationProto{MutateType: pb.MutationProto_DELETE.Enum()}}
	r.stamp = new(uint64)
	// Of two puts that tie, the later wins whole, but a delete wins over both. So only records that differ in their nulls
	// need different stamps, and a bit for each column gives them those until the spread runs out.
	var nulls uint64
	for i := range w.layout.columns {
		c, in := &w.layout.columns[i], b.Columns[w.positions[i]]
		cell, to := &pb.MutationProto_ColumnValue_QualifierValue{Qualifier: []byte(c.qualifier), Timestamp: r.stamp}, r.put
		if nulls = 2 * nulls % uint64(w.stamps.Spread); !in.IsNull(row) {
			value := arena.Keep(c.encode(arena.Reserve(32), in, row))
			if cell.Value = tuple.ViewBytes(value); value == "" {
				cell.Value = []byte{} // nil would be no value at all.
			}
		} else {
			cell.DeleteType, to, nulls = pb.MutationProto_DELETE_MULTIPLE_VERSIONS.Enum(), r.clear, nulls+1
		}
		if w.weight += len(cell.Value) + cellOverhead; i == 0 {
			r.key, r.put.Row, r.clear.Row = tuple.View(cell.Value), cell.Value, cell.Value
		} else if to == r.put || !w.table.SkipNulls {
			to.ColumnValue = append(to.ColumnValue, &pb.MutationProto_ColumnValue{
				Family: []byte(c.family), QualifierValue: []*pb.MutationProto_ColumnValue_QualifierValue{cell},
			})
		}
	}
	*r.stamp = uint64(w.stamps.Of(nulls))
	switch {
	case r.key == "" || len(r.key) >= longestKey:
		return r, fmt.Errorf("field %q is null, empty or too long, and a row key must have 1 to %d bytes", w.table.key(), longestKey-1)
	case len(r.put.ColumnValue) == 0:
		return r, errors.New("every field but the key is null, and a row exists only while it has a cell")
	}
	return r, nil
}

func (w *writer) Full() bool { return w.weight >= bufferWeight }

// Seal brings together the records of each region.
func (w *writer) Seal() error {
	slices.SortFunc(w.records, func(a, b record) int { return cmp.Compare(a.key, b.key) })
	return nil
}

func (w *writer) Flush(ctx context.Context) error {
	if w.sequence != nil && len(w.records) > 0 {
		w.restamp()
	}
	requests := slices.Collect(slices.Chunk(w.records, w.limit.Most(requestRows)))
	w.records, w.weight = nil, 0
	return w.slots.Each(ctx, len(requests), func(ctx context.Context, i int) error { return table.Named(w.table, w.send(ctx, requests[i])) })
}

// restamp gives the sealed records one stamp that no others have, as a millisecond for each would be too slow.
// So only one for each key can be sent, unless they have no deletes.
func (w *writer) restamp() {
	if !w.table.SkipNulls {
		w.records = slices.CompactFunc(w.records, func(a, b record) bool { return a.key == b.key })
	}
	stamp := uint64(w.sequence.Take(w.stamps, 1))
	for _, r := range w.records {
		*r.stamp = stamp
	}
}

// send writes records, which are in order, to one region after another.
func (p *puts) send(ctx context.Context, records []record) error {
	err := p.limit.Wait(ctx, len(records))
	for len(records) > 0 && err == nil {
		err = p.at(ctx, records[0].key, func(r region) error {
			count := slices.IndexFunc(records, func(next record) bool { return r.Keys.End != "" && next.key >= r.Keys.End })
			if count < 0 {
				count = len(records)
			}
			err := p.mutate(ctx, r, records[:count])
			if err == nil {
				records = records[count:]
			}
			return err
		})
	}
	return err
}

func (p *puts) mutate(ctx context.Context, r region, records []record) error {
	actions := &pb.RegionAction{Region: r.specifier()}
	for _, record := range records {
		// A delete of no columns would be of the whole row.
		for _, mutation := range []*pb.MutationProto{record.put, record.clear} {
			if len(mutation.ColumnValue) > 0 {
				actions.Action = append(actions.Action, &pb.Action{Index: new(uint32(len(actions.Action))), Mutation: mutation})
			}
		}
	}
	var response pb.MultiResponse
	if _, err := p.client.Call(ctx, r.server(), "Multi", &pb.MultiRequest{RegionAction: []*pb.RegionAction{actions}}, &response); err != nil {
		return err
	}
	done := 0
	for _, result := range response.RegionActionResult {
		refusal := result.Exception
		for _, outcome := range result.ResultOrException {
			refusal, done = cmp.Or(refusal, outcome.Exception), done+1
		}
		if refusal != nil {
			return &rpc.Exception{Class: refusal.GetName(), Trace: string(refusal.Value)}
		}
	}
	if done != len(actions.Action) {
		return fmt.Errorf("server %s confirmed %d of %d writes", r.Server, done, len(actions.Action))
	}
	return nil
}
