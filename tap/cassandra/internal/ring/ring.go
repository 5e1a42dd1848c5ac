package ring

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Node is a member of a cluster. Elsewhere, a node is a position in the list that [New] was given.
type Node struct {
	Datacenter, Rack string
	Tokens           []Token
}

// Ring is where one keyspace's partitions are, as seen from one datacenter.
type Ring struct {
	Partitioner Partitioner
	// Pieces cover the ring in order. The range that wraps is the last and the first of them.
	Pieces []Piece
}

// Piece is a range whose partitions all have the same replicas.
type Piece struct {
	Range
	Replicas []int
	// Bytes is about how much of a table it holds.
	Bytes float64
}

type mark struct {
	token Token
	node  int
}

// New places a keyspace, given its replication as system_schema.keyspaces has it. Replicas in other datacenters are left
// out, unless a range has no others. With a strategy that Cassandra does not offer to users, node 0 is given everything.
func New(p Partitioner, nodes []Node, replication map[string]string, datacenter string) (Ring, error) {
	class := replication["class"]
	byRack := strings.HasSuffix(class, "NetworkTopologyStrategy")
	if !byRack && !strings.HasSuffix(class, "SimpleStrategy") {
		return Ring{p, []Piece{{Replicas: []int{0}}}}, nil
	}
	factor := replication["replication_factor"]
	if byRack {
		factor = replication[datacenter]
	}
	// In "3/1", one of three replicas is transient: it keeps nothing for long.
	all, transient, _ := strings.Cut(factor, "/")
	copies, _ := strconv.Atoi(all)
	fleeting, _ := strconv.Atoi(transient)

	isLocal := func(node int) bool { return nodes[node].Datacenter == datacenter }
	var marks []mark
	rackOf, racks, members := make([]int, len(nodes)), map[string]int{}, 0
	for i, node := range nodes {
		if len(node.Tokens) == 0 || byRack && !isLocal(i) {
			continue
		}
		if _, seen := racks[node.Rack]; !seen {
			racks[node.Rack] = len(racks)
		}
		rackOf[i], members = racks[node.Rack], members+1
		for _, token := range node.Tokens {
			marks = append(marks, mark{token, i})
		}
	}
	if copies-fleeting <= 0 || members == 0 {
		return Ring{}, fmt.Errorf("the keyspace has no replicas in the datacenter %q: set datacenter to one that has", datacenter)
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.token, b.token) })
	// A node that is being replaced shares its tokens.
	marks = slices.CompactFunc(marks, func(a, b mark) bool { return a.token == b.token })

	repeats := copies
	if byRack {
		repeats -= len(racks)
	}
	ring := Ring{p, make([]Piece, 0, len(marks)+1)}
	var start Token
	for i := range len(marks) + 1 {
		var end Token
		if i < len(marks) {
			if end = marks[i].token; end == "" {
				continue
			}
		}
		replicas := walk(marks, i, rackOf, min(copies-fleeting, members), repeats)
		if slices.ContainsFunc(replicas, isLocal) {
			replicas = slices.DeleteFunc(replicas, func(node int) bool { return !isLocal(node) })
		}
		ring.Pieces, start = append(ring.Pieces, Piece{Range: Range{start, end}, Replicas: replicas}), end
	}
	return ring, nil
}

// walk goes round the ring and takes nodes as it meets them, but only so many from racks that it has had.
func walk(marks []mark, from int, rackOf []int, count, repeats int) []int {
	replicas := make([]int, 0, count)
	for i := from; i < from+len(marks) && len(replicas) < count; i++ {
		node := marks[i%len(marks)].node
		if slices.Contains(replicas, node) {
			continue
		}
		if slices.ContainsFunc(replicas, func(taken int) bool { return rackOf[taken] == rackOf[node] }) {
			if repeats--; repeats < 0 {
				continue
			}
		}
		replicas = append(replicas, node)
	}
	slices.Sort(replicas)
	return replicas
}

// ReplicasOf returns the nodes that hold a token, in ascending order.
func (r Ring) ReplicasOf(t Token) []int { return r.Pieces[r.find(t)].Replicas }

func (r Ring) find(t Token) int {
	at, _ := slices.BinarySearchFunc(r.Pieces[:len(r.Pieces)-1], t, func(p Piece, t Token) int { return cmp.Compare(p.End, t) })
	return at
}
