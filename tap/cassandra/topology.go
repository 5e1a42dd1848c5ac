package cassandra

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tap/cassandra/internal/ring"
)

// discover connects, and learns where the keyspace's partitions are. path is the keyspace and the table.
func (t *Table) discover(ctx context.Context) (c *cluster, r ring.Ring, path []string, err error) {
	address, err := form.Parse(t.URL)
	if err == nil {
		c, err = contact(ctx, t, address.Hosts)
	}
	if err != nil {
		return nil, r, nil, err
	}
	if r, err = c.learnRing(ctx, address.Path[0]); err != nil {
		c.close()
	}
	return c, r, address.Path, err
}

// member is a row of system.local or of system.peers_v2.
type member struct {
	ring.Node
	tokens         []string
	client, gossip net.IP
	port           int
	partitioner    string
}

// learnRing also adds the other nodes to c.
func (c *cluster) learnRing(ctx context.Context, keyspace string) (ring.Ring, error) {
	replication, err := c.replication(ctx, keyspace)
	if err != nil {
		return ring.Ring{}, err
	}
	members, err := rows(ctx, c, nil, func(iter *gocql.Iter, m *member) bool {
		return iter.Scan(&m.Datacenter, &m.Rack, &m.tokens, &m.partitioner)
	}, "SELECT data_center, rack, tokens, partitioner FROM system.local WHERE key = 'local'")
	if err != nil || len(members) == 0 {
		return ring.Ring{}, cmp.Or(err, errors.New("the node does not describe itself in system.local"))
	}
	partitioner, err := ring.PartitionerOf(members[0].partitioner)
	if err != nil {
		return ring.Ring{}, err
	}
	peers, err := rows(ctx, c, nil, func(iter *gocql.Iter, m *member) bool {
		return iter.Scan(&m.Datacenter, &m.Rack, &m.tokens, &m.client, &m.port, &m.gossip)
	}, "SELECT data_center, rack, tokens, native_address, native_port, peer FROM system.peers_v2")
	if err != nil && !isTransient(err) {
		// Before Cassandra 4, all nodes had one port.
		peers, err = rows(ctx, c, nil, func(iter *gocql.Iter, m *member) bool {
			return iter.Scan(&m.Datacenter, &m.Rack, &m.tokens, &m.client, &m.gossip)
		}, "SELECT data_center, rack, tokens, rpc_address, peer FROM system.peers")
	}
	if err != nil {
		return ring.Ring{}, err
	}
	var nodes []ring.Node
	for i, m := range append(members[:1], peers...) {
		for _, text := range m.tokens {
			token, err := partitioner.Parse(text)
			if err != nil {
				return ring.Ring{}, err
			}
			m.Tokens = append(m.Tokens, token)
		}
		if nodes = append(nodes, m.Node); i > 0 {
			c.add([]node{m.beside(c.links[0].node)})
		}
	}
	datacenter := cmp.Or(c.table.Datacenter, nodes[0].Datacenter)
	for i, n := range nodes {
		c.links[i].Elsewhere = n.Datacenter != datacenter
	}
	return ring.New(partitioner, nodes, replication, datacenter)
}

// beside takes the port from another node, if the member has none.
func (m member) beside(other node) node {
	if m.client == nil || m.client.IsUnspecified() {
		m.client = m.gossip
	}
	_, port, _ := net.SplitHostPort(other.Address)
	if m.port != 0 {
		port = strconv.Itoa(m.port)
	}
	return node{Address: net.JoinHostPort(m.client.String(), port), Name: m.client.String()}
}

func (c *cluster) replication(ctx context.Context, keyspace string) (map[string]string, error) {
	found, err := rows(ctx, c, nil, func(iter *gocql.Iter, options *map[string]string) bool { return iter.Scan(options) },
		"SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = ?", keyspace)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		names, err := rows(ctx, c, nil, readText, "SELECT keyspace_name FROM system_schema.keyspaces")
		return nil, cmp.Or(err, suggest.Unknown("keyspace", keyspace, names))
	}
	return found[0], nil
}

func (c *cluster) nodes() []node {
	nodes := make([]node, len(c.links))
	for i, l := range c.links {
		nodes[i] = l.node
	}
	return nodes
}
