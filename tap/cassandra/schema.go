package cassandra

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tap/cassandra/internal/cql"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

// schema describes a table.
type schema struct {
	Keyspace, Name string
	// Columns are in the order of SELECT *. The first PartitionKey of them are that, and the first PrimaryKey that.
	Columns                  []column
	PartitionKey, PrimaryKey int
}

type column struct {
	Name string
	Type cql.Type
}

func (s *schema) fields() tuple.Fields {
	fields := make(tuple.Fields, len(s.Columns))
	for i, c := range s.Columns {
		fields[i] = tuple.Field{Name: c.Name, Type: c.Type.Field()}
	}
	return fields
}

func (s *schema) quoted() string { return cql.Quote(s.Keyspace) + "." + cql.Quote(s.Name) }

// token is the expression for a row's token.
func (s *schema) token() string {
	return "token(" + quoteAll(s.fields()[:s.PartitionKey].Names()) + ")"
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = cql.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

func readText(iter *gocql.Iter, text *string) bool { return iter.Scan(text) }

func (c *cluster) describe(ctx context.Context, keyspace, name string) (schema, error) {
	type described struct {
		name, kind, cqlType string
		position            int
	}
	found, err := rows(ctx, c, nil, func(iter *gocql.Iter, d *described) bool { return iter.Scan(&d.name, &d.kind, &d.cqlType, &d.position) },
		"SELECT column_name, kind, type, position FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?", keyspace, name)
	s := schema{Keyspace: keyspace, Name: name}
	if err != nil {
		return s, err
	}
	if len(found) == 0 {
		names, err := rows(ctx, c, nil, readText, "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", keyspace)
		return s, cmp.Or(err, table.Absent(suggest.Unknown("table", name, names)))
	}
	users, err := c.userTypes(ctx, keyspace)
	if err != nil {
		return s, err
	}
	rank := func(d described) int {
		return slices.Index([]string{"partition_key", "clustering", "static", "regular"}, d.kind)
	}
	slices.SortStableFunc(found, func(a, b described) int { return cmp.Or(rank(a)-rank(b), a.position-b.position) })
	for _, d := range found {
		t, err := cql.Parse(d.cqlType, users)
		if err != nil {
			return s, fmt.Errorf("column %q: %w", d.name, err)
		}
		switch s.Columns = append(s.Columns, column{d.name, t}); rank(d) {
		case 0:
			s.PartitionKey, s.PrimaryKey = len(s.Columns), len(s.Columns)
		case 1:
			s.PrimaryKey = len(s.Columns)
		}
	}
	return s, nil
}

func (c *cluster) userTypes(ctx context.Context, keyspace string) (map[string]cql.UserType, error) {
	users := map[string]cql.UserType{}
	_, err := rows(ctx, c, nil, func(iter *gocql.Iter, user *cql.UserType) bool {
		var name string
		found := iter.Scan(&name, &user.Names, &user.Types)
		if found {
			users[name] = *user
		}
		return found
	}, "SELECT type_name, field_names, field_types FROM system_schema.types WHERE keyspace_name = ?", keyspace)
	return users, err
}
