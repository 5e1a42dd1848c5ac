package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/hbase/internal/rpc"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

var driverStamps table.Sequence

// exported is what the driver and every task need to know to write.
type exported struct {
	Regions []region
	Stamps  table.Stamps
}

// CheckFields reports records that have no key, or a field that has no family.
func (t *Table) CheckFields(fields tuple.Fields) error {
	_, err := t.sinkLayout(fields)
	return err
}

func (t *Table) sinkLayout(fields tuple.Fields) (layout, error) {
	if _, err := fields.Find(t.key()); err != nil {
		return layout{}, fmt.Errorf("set key to the field of the row key: %w", err)
	}
	declared := make([]tuple.Declaration, len(fields))
	for i, f := range fields {
		declared[i] = tuple.Declare(f.Name, f.Type)
	}
	return t.rowLayout(declared)
}

func (t *Table) newPuts(fields tuple.Fields, regions []region) (*puts, error) {
	l, layoutErr := t.sinkLayout(fields)
	c, err := newCluster(t, regions)
	p := &puts{cluster: c, layout: l, slots: make(table.Slots, cmp.Or(t.Concurrency, 4))}
	for _, column := range l.columns {
		p.positions = append(p.positions, fields.Index(column.Name))
	}
	return p, cmp.Or(layoutErr, err)
}

func (p *puts) output(e exported) *table.Output {
	p.stamps = e.Stamps
	return &table.Output{
		Stamps: e.Stamps, Writer: func() (tap.Writer, error) { return &writer{puts: p}, nil },
		Exported: func() []byte { return pack.Bytes(e) }, Close: p.client.Close,
	}
}

// Stage connects, and makes the table if it is asked to.
func (t *Table) Stage(ctx context.Context, staging tap.Staging) (tap.Output, error) {
	p, err := t.newPuts(staging.Fields, nil)
	if err != nil {
		return nil, err
	}
	regions, err := p.open(ctx)
	if errors.Is(err, fs.ErrNotExist) && t.Create == nil {
		err = fmt.Errorf("%w (create: true would make it)", err)
	} else if errors.Is(err, fs.ErrNotExist) {
		regions, err = p.create(ctx)
	}
	if err != nil {
		p.client.Close()
		return nil, table.Named(t, err)
	}
	p.sequence = &driverStamps
	return p.output(exported{regions, table.NewStamps(time.Millisecond, 500*time.Millisecond)}), nil
}

// Attempt starts a task's writing, which may be repeated.
func (t *Table) Attempt(_ context.Context, packed []byte, staging tap.Staging, _ string) (tap.Attempt, error) {
	e, unpackErr := pack.Value[exported](packed)
	p, err := t.newPuts(staging.Fields, e.Regions)
	if err = cmp.Or(unpackErr, err); err != nil {
		return nil, table.Named(t, err)
	}
	return p.output(e), nil
}

func (p *puts) creation() *pb.CreateTableRequest {
	namespace, name, qualified := strings.Cut(p.name, ":")
	if !qualified {
		namespace, name = "default", p.name
	}
	schema := &pb.TableSchema{TableName: &pb.TableName{Namespace: []byte(namespace), Qualifier: []byte(name)}}
	for _, asked := range p.layout.scan(keys{}).Column {
		schema.ColumnFamilies = append(schema.ColumnFamilies, &pb.ColumnFamilySchema{Name: asked.Family})
	}
	request := &pb.CreateTableRequest{TableSchema: schema}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(p.table.Create.Splits))) {
		request.SplitKeys = append(request.SplitKeys, []byte(key))
	}
	return request
}

// create returns once the regions are being served.
func (p *puts) create(ctx context.Context) (regions []region, err error) {
	err = p.retry(ctx, func() error {
		master, err := p.zookeeper.Master(ctx)
		if err == nil {
			_, err = p.client.Call(ctx, master, "CreateTable", p.creation(), &pb.CreateTableResponse{})
		}
		if e, is := errors.AsType[*rpc.Exception](err); is && e.Name() == "TableExistsException" {
			return nil
		}
		return err
	})
	if err == nil {
		err = table.Retry(ctx, p.patience, rpc.IsTransient, func() error {
			regions, err = p.locate(ctx)
			return err
		})
	}
	return regions, err
}
