package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/weir/weir/tap/hbase/internal/rpc"
	"github.com/weir/weir/tap/internal/table"
)

// keys are those from Start, up to but not including End. An empty End is no bound.
type keys struct{ Start, End string }

// within returns the keys that two ranges share, if there are any.
func (k keys) within(other keys) (keys, bool) {
	if k.Start = max(k.Start, other.Start); k.End == "" || other.End != "" && other.End < k.End {
		k.End = other.End
	}
	return k, k.End == "" || k.Start < k.End
}

type region struct {
	Keys         keys
	Name, Server string
}

func (r region) server() rpc.Server { return rpc.Server{Address: r.Server, Service: rpc.Regions} }

func (r region) specifier() *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: []byte(r.Name)}
}

// cluster sends requests for one table to the servers of its regions.
type cluster struct {
	table     *Table
	name      string
	zookeeper rpc.ZooKeeper
	client    *rpc.Client
	patience  time.Duration
	limit     *table.Limit

	mutex sync.Mutex
	// regions cover all keys that will be asked for, in order. They are nil when they must be located anew.
	regions []region
}

// newCluster connects to nothing yet.
func newCluster(t *Table, regions []region) (*cluster, error) {
	address, err := form.Parse(t.url())
	if err != nil {
		return nil, err
	}
	patience := table.Patience(t.Timeout)
	return &cluster{
		table: t, name: address.Path[0], zookeeper: rpc.ZooKeeper{Hosts: address.Hosts, Root: cmp.Or(t.Znode, "/hbase")},
		client: &rpc.Client{User: userName(), Timeout: patience / 2}, patience: patience, limit: table.NewLimit(t.Rate), regions: regions,
	}, nil
}

// open reports a cluster that is out of reach at once, as that is likelier a wrong URL than a passing fault.
func (c *cluster) open(ctx context.Context) (regions []region, err error) {
	asking, cancel := context.WithTimeout(ctx, c.client.Timeout)
	defer cancel()
	if _, err = c.zookeeper.Meta(asking); err != nil {
		return nil, err
	}
	err = c.retry(ctx, func() error {
		regions, err = c.locate(ctx)
		return err
	})
	return regions, err
}

func (c *cluster) retry(ctx context.Context, request func() error) error {
	return table.Retry(ctx, c.patience, func(err error) bool { return rpc.IsTransient(err) && !errors.Is(err, fs.ErrNotExist) }, request)
}

// at repeats a request to the region that has a key, wherever that moves and however it splits.
func (c *cluster) at(ctx context.Context, key string, request func(region) error) error {
	return c.retry(ctx, func() error {
		regions, err := c.locate(ctx)
		if err != nil {
			return err
		}
		if err = request(regions[regionOf(regions, key)]); err != nil {
			c.forget(regions)
		}
		return err
	})
}

func regionOf(regions []region, key string) int {
	at, starts := slices.BinarySearchFunc(regions, key, func(r region, key string) int { return cmp.Compare(r.Keys.Start, key) })
	if starts {
		return at
	}
	return at - 1
}

func (c *cluster) forget(stale []region) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.regions) > 0 && &c.regions[0] == &stale[0] {
		c.regions = nil
	}
}

func (c *cluster) locate(ctx context.Context) (_ []region, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.regions == nil {
		c.regions, err = c.readMeta(ctx)
	}
	return c.regions, err
}

func (c *cluster) readMeta(ctx context.Context) ([]region, error) {
	ctx, cancel := context.WithTimeout(ctx, c.client.Timeout)
	defer cancel()
	meta, err := c.zookeeper.Meta(ctx)
	if err != nil {
		return nil, err
	}
	// Its rows are TABLE,START,ID, and sort by those parts in turn.
	s := scanner{client: c.client, region: region{Name: "hbase:meta,,1", Server: meta.Address}, scan: &pb.Scan{
		StartRow: []byte(c.name + ",,"), StopRow: []byte(c.name + " ,,"),
		Column: []*pb.Column{{Family: []byte("info"), Qualifier: [][]byte{[]byte("regioninfo"), []byte("server")}}},
	}}
	var regions []region
	for more := true; more; {
		var rows [][]rpc.Cell
		if rows, more, err = s.next(ctx, largestPage); err != nil {
			return nil, err
		}
		for _, cells := range rows {
			var info pb.RegionInfo
			if cells[0].Qualifier != "regioninfo" || rpc.ParseMarked([]byte(cells[0].Value), &info) != nil || info.GetSplit() {
				continue
			}
			r := region{Keys: keys{string(info.StartKey), string(info.EndKey)}, Name: cells[0].Row}
			if len(cells) > 1 {
				r.Server = cells[1].Value
			}
			regions = append(regions, r)
		}
	}
	if err := checkCover(regions); err != nil {
		return nil, err
	}
	return regions, nil
}

// checkCover finds a listing that was taken while regions split or merged.
func checkCover(regions []region) error {
	if len(regions) == 0 {
		return table.Absent(errors.New("there is no such table"))
	}
	reached := ""
	for i, r := range regions {
		if r.Keys.Start != reached || r.Server == "" || (r.Keys.End == "") != (i == len(regions)-1) {
			return fmt.Errorf("no one region is being served from the key %q on", reached)
		}
		reached = r.Keys.End
	}
	return nil
}
