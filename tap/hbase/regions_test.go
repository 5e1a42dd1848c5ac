package hbase

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weir/weir"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/hbase/internal/rpc"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
)

// split has the master split the region that has a key, there, and waits for the two new ones.
func split(t *testing.T, of *Table, key string) error {
	c, _ := newCluster(of, nil)
	defer c.client.Close()
	return table.Retry(t.Context(), 5*time.Minute, func(error) bool { return true }, func() error {
		regions, err := c.readMeta(t.Context())
		if err != nil || regions[regionOf(regions, key)].Keys.Start == key {
			return err
		}
		r, info := regions[regionOf(regions, key)], &pb.RegionInfo{TableName: &pb.TableName{Namespace: []byte("default"), Qualifier: []byte(c.name)}}
		info.RegionId, info.StartKey, info.EndKey = new(uint64), []byte(r.Keys.Start), []byte(r.Keys.End)
		_, _ = fmt.Sscanf(r.Name[strings.LastIndexByte(r.Name, ',')+1:], "%d", info.RegionId)
		// gohbase has no message for this request.
		var request emptypb.Empty
		fields := protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), rpc.Marshal(info))
		request.ProtoReflect().SetUnknown(protowire.AppendString(protowire.AppendTag(fields, 2, protowire.BytesType), key))
		master, err := c.zookeeper.Master(t.Context())
		if err == nil {
			_, err = c.client.Call(t.Context(), master, "SplitRegion", &request, &emptypb.Empty{})
		}
		return errors.Join(err, errors.New("the region has not split"))
	})
}

func partsOf(t *testing.T, source *Table) []tap.Part {
	listing, err := source.List(t.Context(), tap.Query{})
	Must(t, err)
	input, err := listing.Open(t.Context())
	Must(t, err)
	defer input.Close()
	_, parts, err := input.(tap.PortableInput).Divide(t.Context(), tap.Division{})
	Must(t, err)
	return parts
}

func TestEachRowComesOnce(t *testing.T) {
	large := &Table{
		URL: freshURL(t), Key: "id", Family: "f", Binary: []string{"price"}, PageSize: *Rows/100 + 7,
		Fields: []tuple.Declaration{
			tuple.Declare("id", tuple.Int), tuple.Declare("part", tuple.Int), tuple.Declare("note", tuple.String), tuple.Declare("price", tuple.Float),
		},
		Mode: tap.Append, Create: &Create{Splits: []string{"3", "5", "8"}},
	}
	Fill(t, large)
	wantParts := func(t *testing.T, count int) {
		parts := partsOf(t, large)
		if len(parts) != count || slices.ContainsFunc(parts, func(p tap.Part) bool { return !slices.Equal(p.Hosts, []string{"localhost"}) }) {
			t.Errorf("the parts are %v, want %d on localhost", parts, count)
		}
	}
	t.Run("at rest", func(t *testing.T) {
		wantParts(t, 4)
		WantEachOnce(t, large, nil)
	})
	t.Run("as regions split", func(t *testing.T) {
		// One worker is in the middle of the second region by then, and has yet to begin the last.
		var err error
		WantEachOnce(t, large, func() { err = errors.Join(split(t, large, "45"), split(t, large, "9")) }, weir.Workers(1))
		Must(t, err)
		wantParts(t, 6)
	})
	OnClusters(t, func(t *testing.T, cluster weir.Option) {
		source := fmt.Sprintf("path: '%s', key: id, family: f, fields: {id: int, note: string}", large.URL)
		WantEachOnceOn(t, source, cluster)
		copied := freshPath(t) + ", key: id, family: f"
		Flow{Source: source, Steps: "{filter: id < 2}", Sink: copied + ", mode: append, create: true"}.Run(t, cluster)
		WantLines(t, Flow{Source: copied + ", fields: {note: string}", Steps: "{keep: id}"}.Run(t).Records, `{"id":"0"}`, `{"id":"1"}`)
	})
}

func TestARegionSplitsInMidWrite(t *testing.T) {
	sink := &Table{
		URL: freshURL(t), Key: "id", Family: "f", Mode: tap.Append, Create: &Create{},
		Fields: []tuple.Declaration{tuple.Declare("id", tuple.Int), tuple.Declare("note", tuple.String), tuple.Declare("group", tuple.String)},
	}
	records := taptest.Records(1, 200)
	output, err := sink.Stage(t.Context(), taptest.Staging(1))
	Must(t, err)
	Must(t, taptest.Write(t.Context(), sink, output, records[:100], 1))
	Must(t, split(t, sink, "15"))
	Must(t, taptest.Write(t.Context(), sink, output, records[100:], 1))
	Must(t, output.Commit(t.Context()))
	if got, err := taptest.Read(t.Context(), sink, taptest.Reading{}); err != nil || !slices.Equal(got, records) {
		t.Errorf("got %d records and %v, want %d", len(got), err, len(records))
	}
}
