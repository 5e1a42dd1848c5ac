package ring

import (
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var rings = flag.Uint64("rings", 150, "how many random rings to split")

var partitioners = []Partitioner{Murmur3, Random, ByteOrdered}

// edges are the tokens at which mistakes are likeliest.
var edges = map[Partitioner][]string{
	Murmur3: {"-9223372036854775808", "-9223372036854775807", "-1", "0", "1", "9223372036854775806", "9223372036854775807"},
	Random: {
		"-1", "0", "1", "127", "128", "170141183460469231731687303715884105727", "170141183460469231731687303715884105728",
	},
	ByteOrdered: {"", "00", "0000", "61", "6100", "610000", "ff", "ffffffffffffffffffff"},
}

func anyToken(r *rand.Rand, p Partitioner) Token {
	if r.IntN(6) == 0 {
		token, _ := p.Parse(edges[p][r.IntN(len(edges[p]))])
		return token
	}
	return p.Hash(binary.BigEndian.AppendUint64(nil, r.Uint64())[:1+r.IntN(8)])
}

type cluster struct {
	nodes       []Node
	replication map[string]string
	copies      int
}

func anyCluster(r *rand.Rand, p Partitioner) cluster {
	c := cluster{nodes: make([]Node, 1+r.IntN(12)), copies: 1 + r.IntN(5)}
	taken, each, racks := map[Token]bool{}, []int{1, 4, 16}[r.IntN(3)], 1+r.IntN(4)
	for i := range c.nodes {
		c.nodes[i] = Node{Datacenter: []string{"here", "there"}[min(i, r.IntN(2))], Rack: strconv.Itoa(r.IntN(racks))}
		for len(c.nodes[i].Tokens) < each {
			if token := anyToken(r, p); !taken[token] {
				taken[token], c.nodes[i].Tokens = true, append(c.nodes[i].Tokens, token)
			}
		}
	}
	c.replication = map[string]string{"class": "org.apache.cassandra.locator.NetworkTopologyStrategy", "here": strconv.Itoa(c.copies), "there": "2"}
	if r.IntN(3) == 0 {
		c.replication = map[string]string{"class": "SimpleStrategy", "replication_factor": strconv.Itoa(c.copies)}
	}
	return c
}

// owners states placement another way: in clockwise order, the first node of each rack, and then any others.
func (c cluster) owners(t Token) []int {
	simple := c.replication["class"] == "SimpleStrategy"
	var after, before []mark
	for i, node := range c.nodes {
		for _, token := range node.Tokens {
			if !simple && node.Datacenter != "here" {
				continue
			} else if token >= t {
				after = append(after, mark{token, i})
			} else {
				before = append(before, mark{token, i})
			}
		}
	}
	byToken := func(a, b mark) int { return cmp.Compare(a.token, b.token) }
	slices.SortFunc(after, byToken)
	slices.SortFunc(before, byToken)
	var firsts, others []int
	racks := map[string]bool{}
	for _, m := range slices.Concat(after, before) {
		if rack := c.nodes[m.node].Rack; !simple && !racks[rack] {
			racks[rack], firsts = true, append(firsts, m.node)
		} else if !slices.Contains(firsts, m.node) && !slices.Contains(others, m.node) {
			others = append(others, m.node)
		}
	}
	owners := slices.Concat(firsts, others)
	owners = slices.Sorted(slices.Values(owners[:min(c.copies, len(owners))]))
	if local := slices.DeleteFunc(slices.Clone(owners), func(i int) bool { return c.nodes[i].Datacenter != "here" }); len(local) > 0 {
		return local
	}
	return owners
}

func checkCover(pieces []Piece) error {
	pieces = slices.SortedFunc(slices.Values(pieces), func(a, b Piece) int { return cmp.Compare(a.Start, b.Start) })
	var reached Token
	for i, piece := range pieces {
		if isLast := i == len(pieces)-1; piece.Start != reached || (piece.End == "") != isLast || !isLast && piece.End <= piece.Start {
			return fmt.Errorf("piece %d of %d is (%x, %x], after %x", i, len(pieces), piece.Start, piece.End, reached)
		}
		reached = piece.End
	}
	return nil
}

func piecesOf(splits []Split) (pieces []Piece) {
	for _, split := range splits {
		pieces = append(pieces, split.Pieces...)
	}
	return pieces
}

func TestSplitsAreDisjointCoverTheRingAndStayOnTheirReplicas(t *testing.T) {
	for seed := range *rings {
		r := rand.New(rand.NewPCG(seed, 8))
		p := partitioners[seed%3]
		c := anyCluster(r, p)
		ring, err := New(p, c.nodes, c.replication, "here")
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var estimates []Estimate
		for _, piece := range ring.Pieces[:r.IntN(len(ring.Pieces))] {
			estimates = append(estimates, Estimate{piece.Range, float64(r.IntN(3) * r.IntN(500))})
		}
		splits := p.Splits(ring.Weigh(float64(r.IntN(3)*5000), estimates), float64(50+r.IntN(2000)))
		if err := checkCover(piecesOf(splits)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		probes := []Token{anyToken(r, p), anyToken(r, p), anyToken(r, p)}
		for _, node := range c.nodes {
			probes = append(probes, node.Tokens...)
		}
		for _, split := range splits {
			for _, piece := range split.Pieces {
				for _, token := range append([]Token{piece.End, piece.Start + "\x00"}, probes...) {
					if !piece.Contains(token) {
						continue
					}
					want := c.owners(token)
					strays := slices.ContainsFunc(split.Holders, func(node int) bool { return !slices.Contains(want, node) })
					if !slices.Equal(piece.Replicas, want) || !slices.Equal(ring.ReplicasOf(token), want) || len(split.Holders) == 0 || strays {
						t.Fatalf("seed %d: %x is on %v, but its piece is on %v and its split on %v", seed, token, want, piece.Replicas, split.Holders)
					}
				}
			}
		}
	}
}

func thousandNodes() []Node {
	nodes := make([]Node, 1000)
	for i := range nodes {
		nodes[i] = Node{Datacenter: "here", Rack: strconv.Itoa(i % 5)}
		for j := range 256 {
			nodes[i].Tokens = append(nodes[i].Tokens, Murmur3.Hash(fmt.Append(nil, i, j)))
		}
	}
	return nodes
}

const terabyte, splitSize = 1 << 40, 64 << 20

func splitATerabyte(t testing.TB, nodes []Node) []Split {
	ring, err := New(Murmur3, nodes, map[string]string{"class": "NetworkTopologyStrategy", "here": "3"}, "here")
	if err != nil {
		t.Fatal(err)
	}
	return Murmur3.Splits(ring.Weigh(terabyte, nil), splitSize)
}

func TestAThousandNodesSplitEvenly(t *testing.T) {
	splits := splitATerabyte(t, thousandNodes())
	var sizes []float64
	loads := make([]float64, 1000)
	for _, split := range splits {
		var share float64
		for _, piece := range split.Pieces {
			share += Murmur3.Share(piece.Range)
		}
		sizes = append(sizes, share*terabyte/splitSize)
		loads[split.Holders[0]] += share * 1000
	}
	t.Logf("%d splits of %.3f to %.3f of the size, and nodes have %.3f to %.3f of the mean",
		len(splits), slices.Min(sizes), slices.Max(sizes), slices.Min(loads), slices.Max(loads))
	if err := checkCover(piecesOf(splits)); err != nil || slices.Min(sizes) < 0.9 || slices.Max(sizes) > 1.001 || slices.Min(loads) < 0.95 || slices.Max(loads) > 1.05 {
		t.Error("that is uneven, or", err)
	}
}

func BenchmarkSplitAThousandNodes(b *testing.B) {
	nodes := thousandNodes()
	for b.Loop() {
		splitATerabyte(b, nodes)
	}
}

func TestCrowdedKeysSplitEvenly(t *testing.T) {
	for name, key := range map[string]func(i int) Token{
		"numbers":  func(i int) Token { return Token(binary.BigEndian.AppendUint64(nil, uint64(i))) },
		"prefixed": func(i int) Token { return Token(binary.BigEndian.AppendUint32([]byte("user:"), uint32(i*977))) },
	} {
		keys := make([]Token, 100_000)
		for i := range keys {
			keys[i] = key(i)
		}
		pieces, err := Narrow(Piece{Replicas: []int{0}, Bytes: 1000}, func(r Range) (Token, error) {
			if at, _ := slices.BinarySearch(keys, r.Start+"\x00"); at < len(keys) && r.Contains(keys[at]) {
				return keys[at], nil
			}
			return "", nil
		})
		splits := ByteOrdered.Splits(pieces, 100)
		if err := cmp.Or(err, checkCover(piecesOf(splits))); err != nil {
			t.Fatal(name, err)
		}
		for _, piece := range piecesOf(splits) {
			if held := slices.DeleteFunc(slices.Clone(keys), func(k Token) bool { return !piece.Contains(k) }); len(held) > len(keys)/4 {
				t.Errorf("%s: one of %d splits has %d keys", name, len(splits), len(held))
			}
		}
	}
}

func TestTotalIsScaledUpFromPartOfTheRing(t *testing.T) {
	middle, _ := Murmur3.Parse("0")
	if total := (Ring{Partitioner: Murmur3}).Total([]Estimate{{Range{Start: middle}, 70}}); math.Abs(total-140) > 1e-6 {
		t.Errorf("got %v, want 140", total)
	}
}

func TestADatacenterWithoutReplicasIsRefused(t *testing.T) {
	nodes := []Node{{Datacenter: "here", Tokens: []Token{"a"}}}
	if _, err := New(ByteOrdered, nodes, map[string]string{"class": "NetworkTopologyStrategy", "there": "3"}, "here"); err == nil {
		t.Error("no error")
	}
}

func FuzzTokens(f *testing.F) {
	for _, p := range partitioners {
		for _, text := range edges[p] {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range partitioners {
			p.FromValue([]byte(text))
			if token, err := p.Parse(text); err == nil && token != "" && p.FromValue(p.Value(token)) != token {
				t.Errorf("%s: %x comes back as %x", p, token, p.FromValue(p.Value(token)))
			}
		}
	})
}
