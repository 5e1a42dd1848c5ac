// Package hbase reads and writes tables of Apache HBase, as docs/tables.md describes.
// Import it to use hbase:// URLs in flow files. In Go, a [Table] is a source and a sink:
//
//	weir.Source("users", &hbase.Table{URL: "hbase://zk1/users", Key: "id", Family: "f", Fields: []tuple.Declaration{
//		tuple.Declare("age", tuple.Int),
//	}})
package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

// Table is a tap. It must not change once a flow has it.
type Table struct {
	// URL is hbase://HOST:PORT/TABLE or .../NAMESPACE:TABLE. Its hosts are ZooKeeper's, and the default port is 2181.
	URL string
	// Znode is the cluster's node in ZooKeeper. The default is /hbase.
	Znode string
	// Key names the field of the row key. The default is key.
	Key string
	// Family is that of each field whose name is not FAMILY:QUALIFIER.
	Family string
	// Binary lists the ints, floats and bools that are stored as Java's Bytes.toBytes gives them. Others are text.
	Binary []string
	// Rate is the most rows a second for the process, which on a cluster is each task. 0 is no limit.
	Rate int
	// Timeout is for how long one request is tried. The default is a minute.
	Timeout time.Duration

	// Fields are the columns that a source reads, and may give the key a type. A source with neither Fields nor Family
	// has a record for each cell instead: the key, family, qualifier, timestamp and value.
	Fields []tuple.Declaration
	// PageSize is the most rows that a source asks for at once. The default is 5,000.
	PageSize int

	// Mode must be [tap.Append] for a sink.
	Mode tap.WriteMode
	// Create, if it is set, has a sink make the table if it is absent.
	Create *Create
	// SkipNulls leaves a column as it was where a record has null. Otherwise null deletes it.
	SkipNulls bool
	// Concurrency is the most requests that a sink has under way. The default is 4.
	Concurrency int
}

// Create describes a table that a sink makes, with the families of its fields.
type Create struct {
	// Splits are the row keys at which further regions start.
	Splits []string
}

var (
	_ tap.PortableSource = (*Table)(nil)
	_ tap.PortableSink   = (*Table)(nil)
	_ tap.Typed          = (*Table)(nil)
	_ tap.Remote         = (*Table)(nil)
)

var form = table.Form{Scheme: "hbase", Port: 2181, Path: "TABLE", Secrets: "the user is HADOOP_USER_NAME in the environment"}

func init() {
	tap.Register(form.Scheme, tap.Kind{Source: sourceFrom, Sink: sinkFrom})
}

func tableFrom(url string, o tap.Options) *Table {
	return &Table{
		URL: url, Znode: o.Text("znode"), Key: o.Text("key"), Family: o.Text("family"), Binary: o.List("binary"),
		Rate: int(o.Count("rate")), Timeout: table.Seconds(o.Count("timeout")),
	}
}

func sourceFrom(url string, o tap.Options) tap.Source {
	t := tableFrom(url, o)
	t.Fields, t.PageSize = o.Declarations("fields"), int(o.Count("pageSize"))
	return t
}

func sinkFrom(url string, o tap.Options) tap.Sink {
	t := tableFrom(url, o)
	t.Mode, t.SkipNulls = table.SinkOptions(o)
	t.Concurrency = int(o.Count("concurrency"))
	if o, given := o.Nested("create"); given {
		t.Create = &Create{Splits: o.List("splits")}
	}
	return t
}

// url leaves out the default namespace, as HBase's own records do.
func (t *Table) url() string { return strings.Replace(t.URL, "/default:", "/", 1) }

func (t *Table) String() string { return form.Show(t.url()) }

// Logic lists the options that decide what is read or written.
func (t *Table) Logic() string {
	return fmt.Sprintf("%s %q %q %q %q %v %q %v %v", t, t.Znode, t.Key, t.Family, t.Binary, t.Fields, t.Mode, t.Create, t.SkipNulls)
}

func (t *Table) validate() error {
	if min(t.Rate, t.PageSize, t.Concurrency) < 0 || t.Timeout < 0 {
		return errors.New("rate, pageSize, concurrency and timeout cannot be negative")
	}
	if t.Znode != "" && t.Znode[0] != '/' {
		return errors.New("znode must start with /")
	}
	_, err := form.Parse(t.url())
	return err
}

// ValidateSource reports what is wrong with the options.
func (t *Table) ValidateSource() error {
	_, err := t.sourceLayout()
	return cmp.Or(t.validate(), err)
}

// ValidateSink reports what is wrong with the options.
func (t *Table) ValidateSink() error {
	if t.Create != nil && slices.Contains(t.Create.Splits, "") {
		return errors.New("create: no region but the first can start at the empty key")
	}
	return cmp.Or(t.validate(), table.CheckMode(t.Mode))
}

// driverVariable is not HADOOP_USER_NAME, which would change who a worker is to HDFS too.
const driverVariable = "WEIR_HBASE_USER"

func userName() string {
	name := cmp.Or(os.Getenv(driverVariable), os.Getenv("HADOOP_USER_NAME"))
	if current, err := user.Current(); err == nil && name == "" {
		return current.Username
	}
	return cmp.Or(name, "weir")
}

// Access has a cluster's workers give the driver's name, rather than that of their own account.
func (t *Table) Access(context.Context) (tap.Access, error) {
	return tap.Access{Environment: map[string]string{driverVariable: userName()}}, nil
}
