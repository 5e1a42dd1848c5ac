package cassandra

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/cespare/xxhash/v2"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra/internal/cql"
	"github.com/weir/weir/tap/cassandra/internal/ring"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

const (
	// cellOverhead is about what the server counts for a cell beside its value.
	cellOverhead = 24
	bufferWeight = 2 << 20
)

type writer struct {
	*upserts
	casters []*expr.Caster
	columns []*tuple.Column
	// statements has an INSERT for each set of targets that has been left out, spelt as a byte for each target.
	statements map[string]string
	omitted    []byte
	key        []string
	joinedKey  []byte

	records []record
	weight  int
}

// record is ready to be sent.
type record struct {
	statement string
	// values have room for the stamp.
	values   []any
	stamp    int64
	token    ring.Token
	replicas []int
	weight   int
}

func (u *upserts) newWriter() (tap.Writer, error) {
	w := &writer{upserts: u, statements: map[string]string{}, omitted: make([]byte, len(u.targets)), key: make([]string, u.Schema.PartitionKey)}
	for _, t := range u.targets {
		caster, err := t.newCaster()
		if err != nil {
			return nil, err
		}
		w.casters = append(w.casters, caster)
	}
	return w, nil
}

func (w *writer) Write(b *tuple.Batch, faults *tuple.Faults) error {
	w.columns = w.columns[:0]
	for i, t := range w.targets {
		w.columns = append(w.columns, w.casters[i].Cast(b.Columns[t.field], faults))
	}
	var arena tuple.Arena
	first := len(w.records)
	cells, values := make([]raw, b.Len*len(w.targets)), make([]any, b.Len*(len(w.targets)+1))
	for row := range b.Len {
		if faults.Has(row) {
			continue
		}
		r := record{values: values[row*(len(w.targets)+1):][:0]}
		if err := w.encode(&r, row, cells[row*len(w.targets):], &arena); err != nil {
			faults.Add(row, err)
			continue
		}
		w.records, w.weight = append(w.records, r), w.weight+r.weight
	}
	if w.sequence != nil {
		added := w.records[first:]
		stamp := w.sequence.Take(w.Stamps, int64(len(added)))
		for i := range added {
			added[i].stamp = stamp + int64(i)
		}
	}
	return nil
}

func (w *writer) encode(r *record, row int, cells []raw, arena *tuple.Arena) error {
	var hash uint64
	clear(w.omitted)
	for i := range w.targets {
		t, in := &w.targets[i], w.columns[i]
		hash *= 31
		switch isNull := in.IsNull(row); {
		case isNull && i < w.Schema.PrimaryKey:
			return fmt.Errorf("field %q is null, which no part of a primary key can be", t.Name)
		case isNull && !w.table.SkipNulls:
			r.values, r.weight = append(r.values, nil), r.weight+cellOverhead
			continue
		case isNull && t.Type.IsNested():
			// No function takes an unset value.
			w.omitted[i] = 1
			continue
		case isNull:
			r.values = append(r.values, gocql.UnsetValue)
			continue
		}
		data, err := cql.Encode(arena.Reserve(32), &t.Type, in, row)
		if err == nil && i < w.Schema.PrimaryKey && len(data) > longestKey {
			err = errors.New("is over 64 KB, which is too long for a key")
		}
		if err != nil {
			return tuple.BadValue(t.Name, string(text.Append(nil, in, row)), err.Error())
		}
		cells[i], hash = raw(arena.Keep(data)), hash+xxhash.Sum64(data)
		r.values, r.weight = append(r.values, &cells[i]), r.weight+len(data)+cellOverhead
		if t.Type.IsNested() {
			r.weight += cellOverhead * strings.Count(string(cells[i]), ",")
		}
	}
	r.statement, r.stamp = w.statement(), w.Stamps.Of(hash)
	return w.place(r, cells)
}

// place finds a record's replicas. For a nested key, whose bytes only the server has, they are any, which pass it on.
func (w *writer) place(r *record, cells []raw) error {
	for i := range w.key {
		w.key[i] = string(cells[i])
	}
	if w.joinedKey = cql.AppendKey(w.joinedKey[:0], w.key); len(w.joinedKey) == 0 || len(w.joinedKey) > longestKey {
		return fmt.Errorf("the partition key (%s) has %d bytes, but must have 1 to %d",
			quoteAll(w.Schema.fields()[:len(w.key)].Names()), len(w.joinedKey), longestKey)
	}
	r.token = w.Ring.Partitioner.Hash(w.joinedKey)
	r.replicas = w.Ring.ReplicasOf(r.token)
	return nil
}

func (w *writer) statement() string {
	if statement, made := w.statements[string(w.omitted)]; made {
		return statement
	}
	var names, markers []string
	for i, t := range w.targets {
		if w.omitted[i] == 0 {
			names, markers = append(names, t.Name), append(markers, map[bool]string{false: "?", true: "fromJson(?)"}[t.Type.IsNested()])
		}
	}
	statement := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s) USING TIMESTAMP ?", w.Schema.quoted(), quoteAll(names), strings.Join(markers, ", "))
	if w.table.TTL > 0 {
		statement += fmt.Sprintf(" AND TTL %d", w.table.TTL/time.Second)
	}
	w.statements[string(w.omitted)] = statement
	return statement
}

func (w *writer) Full() bool { return w.weight >= bufferWeight }

// Seal brings together the records of one set of replicas, and among them those of one partition.
func (w *writer) Seal() error {
	slices.SortFunc(w.records, func(a, b record) int {
		return cmp.Or(slices.Compare(a.replicas, b.replicas), cmp.Compare(a.token, b.token))
	})
	return nil
}
