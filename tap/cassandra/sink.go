package cassandra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra/internal/cql"
	"github.com/weir/weir/tap/cassandra/internal/ring"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

var driverStamps table.Sequence

// exported is what the driver and every task need to know to write.
type exported struct {
	Nodes  []node
	Schema schema
	Ring   ring.Ring
	Stamps table.Stamps
}

func (c *Create) primaryKey() []string {
	names := slices.Clone(c.Key)
	for _, name := range c.Clustering {
		names = append(names, strings.TrimPrefix(name, "-"))
	}
	return names
}

// CheckFields reports a key in Create that the records do not have.
func (t *Table) CheckFields(fields tuple.Fields) error {
	if t.Create == nil {
		return nil
	}
	positions, err := fields.FindAll(t.Create.primaryKey())
	if err != nil {
		return fmt.Errorf("create: %w", err)
	}
	if name, found := fields.Pick(positions).Repeated(); found {
		return fmt.Errorf("create: %q is in the key twice", name)
	}
	return nil
}

// Stage connects, and makes the table if it is asked to.
func (t *Table) Stage(ctx context.Context, staging tap.Staging) (tap.Output, error) {
	c, r, path, err := t.discover(ctx)
	if err != nil {
		return nil, table.Named(t, err)
	}
	s, err := c.describe(ctx, path[0], path[1])
	if errors.Is(err, fs.ErrNotExist) {
		s, err = c.create(ctx, s, staging.Fields, err)
	}
	if err != nil {
		c.close()
		return nil, table.Named(t, err)
	}
	stamps := table.NewStamps(time.Microsecond, 100*time.Millisecond)
	return newOutput(c, exported{c.nodes(), s, r, stamps}, &driverStamps, staging.Fields)
}

// Attempt starts a task's writing, which may be repeated.
func (t *Table) Attempt(_ context.Context, packed []byte, staging tap.Staging, _ string) (tap.Attempt, error) {
	e, unpackErr := pack.Value[exported](packed)
	c, err := newCluster(t, e.Nodes)
	if err = cmp.Or(unpackErr, err); err != nil {
		return nil, table.Named(t, err)
	}
	return newOutput(c, e, nil, staging.Fields)
}

func (c *cluster) create(ctx context.Context, s schema, fields tuple.Fields, absence error) (schema, error) {
	create := c.table.Create
	if create == nil {
		return s, fmt.Errorf("%w (create: {key: [FIELD]} would make it)", absence)
	}
	var statement strings.Builder
	fmt.Fprintf(&statement, "CREATE TABLE IF NOT EXISTS %s (", s.quoted())
	for _, f := range fields {
		fmt.Fprintf(&statement, "%s %s, ", cql.Quote(f.Name), cql.KindFor(f.Type))
	}
	fmt.Fprintf(&statement, "PRIMARY KEY ((%s)", quoteAll(create.Key))
	var orders []string
	for _, written := range create.Clustering {
		name, descends := strings.CutPrefix(written, "-")
		statement.WriteString(", " + cql.Quote(name))
		orders = append(orders, cql.Quote(name)+map[bool]string{false: " ASC", true: " DESC"}[descends])
	}
	if statement.WriteString("))"); len(orders) > 0 {
		fmt.Fprintf(&statement, " WITH CLUSTERING ORDER BY (%s)", strings.Join(orders, ", "))
	}
	// The driver waits until the nodes agree on the schema.
	if err := c.do(ctx, nil, func(session *gocql.Session) error { return session.Query(statement.String()).ExecContext(ctx) }); err != nil {
		return s, err
	}
	return c.describe(ctx, s.Keyspace, s.Name)
}

// upserts is what the writers of one process share.
type upserts struct {
	*cluster
	exported
	// sequence is nil in a task.
	sequence *table.Sequence
	// targets start with the primary key.
	targets []target
	// hasList is true if a list that is not frozen is written.
	hasList   bool
	lastStamp atomic.Int64
	slots     table.Slots
}

// target is a column that is written, and the field that it takes.
type target struct {
	column
	field int
	from  tuple.Type
}

func (t target) newCaster() (*expr.Caster, error) {
	return expr.NewCaster(t.from, tuple.Declare(t.Name, t.Type.Field()))
}

func newOutput(c *cluster, e exported, sequence *table.Sequence, fields tuple.Fields) (*table.Output, error) {
	u := &upserts{cluster: c, exported: e, sequence: sequence, slots: make(table.Slots, cmp.Or(c.table.Concurrency, 32))}
	if err := u.match(fields); err != nil {
		c.close()
		return nil, table.Named(c.table, err)
	}
	return &table.Output{Stamps: e.Stamps, Writer: u.newWriter, Exported: func() []byte { return pack.Bytes(e) }, Close: c.close}, nil
}

func (u *upserts) match(fields tuple.Fields) error {
	names := u.Schema.fields().Names()
	key := names[:u.Schema.PrimaryKey]
	if create := u.table.Create; create != nil && !slices.Equal(create.primaryKey(), key) {
		return fmt.Errorf("the table exists with the primary key (%s), which is not the one in create", quoteAll(key))
	}
	for _, f := range fields {
		if !slices.Contains(names, f.Name) {
			return fmt.Errorf("each field needs a column, so drop or rename it: %w", suggest.Unknown("column", f.Name, names))
		}
	}
	for i, c := range u.Schema.Columns {
		field := fields.Index(c.Name)
		switch {
		case c.Type.Kind == cql.Counter:
			return errors.New("a table of counters cannot be a sink, since a write that is repeated would count twice")
		case field < 0 && i < len(key):
			return fmt.Errorf("the records have no field %q, which is in the table's primary key", c.Name)
		case field < 0:
			continue
		}
		t := target{c, field, fields[field].Type}
		if _, err := t.newCaster(); err != nil {
			return err
		}
		u.targets, u.hasList = append(u.targets, t), u.hasList || c.Type.Kind == cql.List && !c.Type.Frozen
	}
	return nil
}
