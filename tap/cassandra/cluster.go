package cassandra

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/tap/internal/table"
)

// cluster sends requests to nodes. The first is the one that the URL led to.
type cluster struct {
	table    *Table
	tls      *tls.Config
	patience time.Duration
	limit    *table.Limit
	links    []*link
}

// newCluster connects to nothing yet.
func newCluster(t *Table, nodes []node) (c *cluster, err error) {
	c = &cluster{table: t, patience: table.Patience(t.Timeout), limit: table.NewLimit(t.Rate)}
	c.add(nodes)
	if t.TLS != nil {
		c.tls, err = t.TLS.config()
	}
	return c, err
}

func (c *cluster) add(nodes []node) {
	for _, n := range nodes {
		c.links = append(c.links, &link{node: n})
	}
}

// contact returns a cluster of the first of the URL's hosts that answers.
func contact(ctx context.Context, t *Table, hosts []string) (*cluster, error) {
	c, err := newCluster(t, nil)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, host := range hosts {
		name, port, _ := net.SplitHostPort(host)
		addresses, err := net.DefaultResolver.LookupHost(ctx, name)
		failures = append(failures, err)
		for _, address := range addresses {
			c.links = []*link{{node: node{Address: net.JoinHostPort(address, port), Name: name}}}
			if err = c.links[0].run(ctx, c, func(*gocql.Session) error { return nil }); err == nil {
				return c, nil
			}
			failures = append(failures, err)
		}
	}
	return nil, cmp.Or(ctx.Err(), errors.Join(failures...))
}

// do repeats a request, which must be idempotent, on the first of some nodes that seems well.
func (c *cluster) do(ctx context.Context, nodes []int, request func(*gocql.Session) error) error {
	var answer error
	err := table.Retry(ctx, c.patience, isTransient, func() error {
		err := c.choose(nodes).run(ctx, c, request)
		if isAnswer(err) {
			answer = err
		}
		return err
	})
	if err != nil && ctx.Err() == nil && answer != nil && !isAnswer(err) {
		return fmt.Errorf("%w; before that, %w", err, answer)
	}
	return err
}

// choose falls back on the first node, which is the only one in reach through a tunnel or a container's port.
// In another datacenter, that would read and count the replicas there.
func (c *cluster) choose(nodes []int) *link {
	if len(nodes) == 0 || !c.links[0].Elsewhere {
		nodes = append(slices.Clip(nodes), 0)
	}
	best, now := c.links[nodes[0]], time.Now().UnixNano()
	for _, i := range nodes {
		if l := c.links[i]; l.shunned.Load() <= now {
			return l
		} else if l.failed.Load() < best.failed.Load() {
			best = l
		}
	}
	return best
}

func (c *cluster) close() {
	for _, l := range c.links {
		l.mutex.Lock()
		session := l.session
		l.mutex.Unlock()
		l.drop(session)
	}
}

func isAnswer(err error) bool {
	_, is := errors.AsType[gocql.RequestError](err)
	return is
}

// isTransient reports whether another node, or a later try, may do better.
func isTransient(err error) bool {
	answer, is := errors.AsType[gocql.RequestError](err)
	return !is || !slices.Contains([]int{
		gocql.ErrCodeSyntax, gocql.ErrCodeUnauthorized, gocql.ErrCodeInvalid, gocql.ErrCodeConfig, gocql.ErrCodeFunctionFailure,
	}, answer.Code())
}

// rows runs a small query, and returns what read makes of each row.
func rows[T any](ctx context.Context, c *cluster, nodes []int, read func(*gocql.Iter, *T) bool, statement string, values ...any) (all []T, err error) {
	err = c.do(ctx, nodes, func(s *gocql.Session) error {
		iter := s.Query(statement, values...).Consistency(gocql.LocalOne).IterContext(ctx)
		for all = nil; ; {
			var row T
			if !read(iter, &row) {
				return iter.Close()
			}
			all = append(all, row)
		}
	})
	return all, err
}

// raw is a value as the protocol spells it, which the driver passes on as it is.
type raw string

func (r raw) MarshalCQL(gocql.TypeInfo) ([]byte, error) { return []byte(r), nil }

func (r *raw) UnmarshalCQL(_ gocql.TypeInfo, data []byte) error {
	*r = raw(data)
	return nil
}
