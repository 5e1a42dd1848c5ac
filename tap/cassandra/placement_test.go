package cassandra_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra"
	codec "github.com/weir/weir/tap/cassandra/internal/cql"
	"github.com/weir/weir/tap/cassandra/internal/ring"
	"github.com/weir/weir/tuple"
)

var kill = flag.Bool("kill", false, "end by killing the third node in mid-read")

func divide(t *testing.T, source tap.Source, size int64) (shared []byte, parts []tap.Part) {
	listing, err := source.List(t.Context(), tap.Query{})
	Must(t, err)
	input, err := listing.Open(t.Context())
	Must(t, err)
	defer input.Close()
	shared, parts, err = input.(tap.PortableInput).Divide(t.Context(), tap.Division{Size: size})
	Must(t, err)
	return shared, parts
}

// partitionKeys receives the first field of the large table.
type partitionKeys struct {
	scheme.Receiver
	keys []int64
}

func (p *partitionKeys) Batch(b *tuple.Batch) error {
	p.keys = append(p.keys, b.Columns[0].Ints...)
	return nil
}

// readPart does what a task does.
func readPart(t *testing.T, source *cassandra.Table, shared []byte, part tap.Part) ([]int64, error) {
	input, err := source.Resume(t.Context(), shared, part.Data)
	Must(t, err)
	defer input.Close()
	splits, err := input.Splits(t.Context(), scheme.Request{Used: []bool{true, false, false, false}, BatchSize: tuple.BatchSize})
	Must(t, err)
	split, err := splits.Next(t.Context())
	Must(t, err)
	var got partitionKeys
	err = split.Read(t.Context(), &got)
	return got.keys, err
}

func partitioner(t *testing.T) ring.Partitioner {
	p, err := ring.PartitionerOf(texts(t, "SELECT partitioner FROM system.local")[0])
	Must(t, err)
	return p
}

// single is the large table with one replica.
func single(t *testing.T) *cassandra.Table {
	cql(t, "CREATE KEYSPACE IF NOT EXISTS weir1 WITH durable_writes = false AND replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
	return &cassandra.Table{URL: large(t, keyspace(t)+"1")}
}

func TestRowsAreOnTheHostOfTheirPart(t *testing.T) {
	source, p := single(t), partitioner(t)
	type mark struct {
		token ring.Token
		host  string
	}
	var marks []mark
	session, _ := admin()
	for _, host := range session.GetHosts() {
		for _, text := range host.Tokens() {
			token, err := p.Parse(text)
			Must(t, err)
			marks = append(marks, mark{token, host.ConnectAddress().String()})
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.token, b.token) })

	shared, parts := divide(t, source, 8*int64(*Rows))
	var counts []int
	total := 0
	for _, part := range parts {
		keys, err := readPart(t, source, shared, part)
		Must(t, err)
		total, counts = total+len(keys), append(counts, len(keys))
		for _, key := range slices.Compact(keys) {
			token := p.Hash([]byte{0, 0, 0, 0, byte(key >> 24), byte(key >> 16), byte(key >> 8), byte(key)})
			at, _ := slices.BinarySearchFunc(marks, token, func(m mark, t ring.Token) int { return cmp.Compare(m.token, t) })
			if owner := marks[at%len(marks)].host; part.Hosts[0] != owner {
				t.Fatalf("partition %d is on %s, but its part prefers %v", key, owner, part.Hosts)
			}
		}
	}
	if t.Logf("%s: the parts have %v rows", p, counts); total != *Rows {
		t.Errorf("they have %d in all, want %d", total, *Rows)
	}
	if most := slices.Max(counts); most > *Rows*3/4 {
		t.Errorf("one has %d", most)
	}
}

func TestKeysHashAsOnTheServer(t *testing.T) {
	name, path := newTable(t, "a text, b text, PRIMARY KEY ((a, b))")
	var input strings.Builder
	for i := range 40 {
		fmt.Fprintf(&input, `{"a":"%s","b":"%s"}`+"\n", strings.Repeat("é", i/2), strings.Repeat("x", i%2))
	}
	Flow{Input: input.String(), Sink: path + ", mode: append"}.Run(t)
	p := partitioner(t)
	session, _ := admin()
	iter := session.Query("SELECT a, b, (blob)token(a, b) FROM " + name).IterContext(t.Context())
	var a, b, token string
	for iter.Scan(&a, &b, &token) {
		if got := p.Value(p.Hash(codec.AppendKey(nil, []string{a, b}))); string(got) != token {
			t.Errorf("(%q, %q) has the token %x, want %x", a, b, got, token)
		}
	}
	if Must(t, iter.Close()); iter.NumRows() != 40 {
		t.Errorf("there are %d rows", iter.NumRows())
	}
}

func TestANodeDiesInMidRead(t *testing.T) {
	if !*kill {
		t.Skip("needs -kill")
	}
	t.Parallel() // It must come last.
	const victim = "127.0.0.3"
	source, lone := &cassandra.Table{URL: large(t, keyspace(t)), PageSize: *Rows / 200}, single(t)
	_, sink := newTable(t, "id int PRIMARY KEY")
	shared, parts := divide(t, lone, 1<<40)
	text, err := os.ReadFile(nodeFile(victim, "pid"))
	Must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	Must(t, err)
	node, err := os.FindProcess(pid)
	Must(t, err)

	// With three workers, each node is in the middle of a split of its own.
	WantEachOnce(t, source, func() { err = node.Kill() }, weir.Workers(3), weir.SplitSize(1<<40))
	Must(t, err)
	Flow{Input: `{"id":1}` + "\n" + `{"id":2}`, Sink: sink + ", mode: append"}.Run(t)
	WantLines(t, Flow{Source: sink}.Run(t).Records, `{"id":1}`, `{"id":2}`)

	// Where there is one replica, the parts that are lost must be just those that prefer the dead node.
	for _, part := range parts {
		if lone.Timeout = time.Minute; part.Hosts[0] == victim {
			lone.Timeout = 2 * time.Second
		}
		if _, err := readPart(t, lone, shared, part); (err != nil) != (part.Hosts[0] == victim) {
			t.Errorf("the part of %v gave %v", part.Hosts, err)
		} else {
			t.Log(part.Hosts, err)
		}
	}
}
