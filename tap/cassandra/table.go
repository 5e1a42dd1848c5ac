// Package cassandra reads and writes tables of Apache Cassandra, as docs/tables.md describes.
// Import it to use cassandra:// URLs in flow files. In Go, a [Table] is a source and a sink:
//
//	weir.Source("orders", &cassandra.Table{URL: "cassandra://db1/shop/orders"})
//	weir.Sink(totals, &cassandra.Table{URL: "cassandra://db1/shop/totals", Mode: tap.Append})
package cassandra

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/internal/table"
)

// Table is a tap. It must not change once a flow has it.
type Table struct {
	// URL is cassandra://HOST:PORT/KEYSPACE/TABLE. Commas may part several hosts, and the default port is 9042.
	URL string
	// Consistency is a level's name. The default is LOCAL_QUORUM.
	Consistency string
	// Datacenter is the one whose replicas are used. The default is that of the first host that answers.
	Datacenter string
	// Credentials is NAME where the environment has NAME_USERNAME and NAME_PASSWORD. The default is CASSANDRA.
	Credentials string
	// TLS, if it is set, encrypts the connections.
	TLS *TLS
	// Rate is the most records a second for the process, which on a cluster is each task. 0 is no limit.
	Rate int
	// Timeout is for how long one request is tried, on one replica after another. The default is a minute.
	Timeout time.Duration

	// PageSize is the most rows that a source asks for at once. It asks for fewer if they are large. The default is 5,000.
	PageSize int

	// Mode must be [tap.Append] for a sink.
	Mode tap.WriteMode
	// Create, if it is set, has a sink make the table if it is absent.
	Create *Create
	// SkipNulls leaves a column as it was where a record has null. Otherwise null clears it.
	SkipNulls bool
	// TTL is when written values expire, in whole seconds. The default is the table's.
	TTL time.Duration
	// Concurrency is the most requests that a sink has under way. The default is 32.
	Concurrency int
}

// Create gives the primary key of a table that a sink makes.
type Create struct {
	// Key is the partition key.
	Key []string
	// Clustering orders the rows of a partition. A - before a name descends.
	Clustering []string
}

var (
	_ tap.PortableSource = (*Table)(nil)
	_ tap.PortableSink   = (*Table)(nil)
	_ tap.Typed          = (*Table)(nil)
	_ tap.Remote         = (*Table)(nil)
)

var form = table.Form{
	Scheme: "cassandra", Port: 9042, Path: "KEYSPACE/TABLE", Secrets: "set CASSANDRA_USERNAME and CASSANDRA_PASSWORD in the environment",
}

func init() {
	tap.Register(form.Scheme, tap.Kind{Source: sourceFrom, Sink: sinkFrom})
}

func tableFrom(url string, o tap.Options) *Table {
	t := &Table{
		URL: url, Consistency: o.Text("consistency"), Datacenter: o.Text("datacenter"), Credentials: o.Text("credentials"),
		Rate: int(o.Count("rate")), Timeout: table.Seconds(o.Count("timeout")),
	}
	if o, given := o.Nested("tls"); given {
		t.TLS = &TLS{CA: o.Text("ca"), Cert: o.Text("cert"), Key: o.Text("key"), ServerName: o.Text("serverName"), Insecure: o.Bool("insecure")}
	}
	return t
}

func sourceFrom(url string, o tap.Options) tap.Source {
	t := tableFrom(url, o)
	t.PageSize = int(o.Count("pageSize"))
	return t
}

func sinkFrom(url string, o tap.Options) tap.Sink {
	t := tableFrom(url, o)
	t.Mode, t.SkipNulls = table.SinkOptions(o)
	t.TTL, t.Concurrency = table.Seconds(o.Count("ttl")), int(o.Count("concurrency"))
	if o, given := o.Nested("create"); given {
		t.Create = &Create{Key: o.List("key"), Clustering: o.List("clustering")}
	}
	return t
}

func (t *Table) String() string { return form.Show(t.URL) }

// Logic lists the options that decide what is read or written.
func (t *Table) Logic() string {
	return fmt.Sprintf("%s %v %q %v %v %v", t, t.consistency(), t.Mode, t.Create, t.SkipNulls, t.TTL)
}

var levels = []gocql.Consistency{
	gocql.LocalQuorum, gocql.LocalOne, gocql.One, gocql.Two, gocql.Three, gocql.Quorum, gocql.EachQuorum, gocql.All,
}

// consistency is Any, which is not offered, for a name that is not known.
func (t *Table) consistency() gocql.Consistency {
	name := cmp.Or(t.Consistency, levels[0].String())
	if at := slices.IndexFunc(levels, func(level gocql.Consistency) bool { return strings.EqualFold(level.String(), name) }); at >= 0 {
		return levels[at]
	}
	return gocql.Any
}

// ValidateSource reports what is wrong with the options.
func (t *Table) ValidateSource() error {
	if _, err := form.Parse(t.URL); err != nil {
		return err
	}
	switch {
	case t.consistency() == gocql.Any:
		var names []string
		for _, level := range levels {
			names = append(names, level.String())
		}
		return suggest.Unknown("consistency", strings.ToUpper(t.Consistency), names)
	case t.Credentials != "" && !isVariable(t.Credentials):
		return errors.New("credentials must be a name in capitals, such as ARCHIVE for the environment's ARCHIVE_USERNAME and ARCHIVE_PASSWORD")
	case t.TLS != nil && (t.TLS.Cert == "") != (t.TLS.Key == ""):
		return errors.New("tls needs both cert and key, or neither")
	case min(t.Rate, t.PageSize, t.Concurrency) < 0 || min(t.Timeout, t.TTL) < 0:
		return errors.New("rate, pageSize, concurrency, timeout and ttl cannot be negative")
	}
	return nil
}

const longestTTL = 20 * 365 * 24 * time.Hour

// ValidateSink reports what is wrong with the options.
func (t *Table) ValidateSink() error {
	switch {
	case t.TTL%time.Second != 0 || t.TTL > longestTTL:
		return errors.New("ttl must be whole seconds, and at most 20 years")
	case t.Create != nil && len(t.Create.Key) == 0:
		return errors.New("create needs the fields of the partition key, as in create: {key: [id]}")
	}
	return cmp.Or(t.ValidateSource(), table.CheckMode(t.Mode))
}
