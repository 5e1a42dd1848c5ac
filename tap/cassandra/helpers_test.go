package cassandra_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra"
	"github.com/weir/weir/tap/internal/table"
)

func TestMain(m *testing.M) {
	weir.ServeIfWorker()
	m.Run()
}

// keyspace is the URL that dev/with cassandra exports.
func keyspace(t testing.TB) string {
	if os.Getenv("WEIR_TEST_CASSANDRA") == "" || isSecure() != strings.HasPrefix(t.Name(), "TestSecure") {
		t.Skip("needs dev/with cassandra, which for TestSecure alone has WEIR_CASSANDRA_SECURE set")
	}
	return os.Getenv("WEIR_TEST_CASSANDRA")
}

func nodeFile(path ...string) string {
	return filepath.Join(append([]string{os.Getenv("WEIR_TEST_CASSANDRA_NODES")}, path...)...)
}

func isSecure() bool { return exists(nodeFile("ca.pem")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// admin is an ordinary session of the driver's, which shares no code with the tap.
var admin = sync.OnceValues(func() (*gocql.Session, error) {
	address, _ := url.Parse(os.Getenv("WEIR_TEST_CASSANDRA"))
	config := gocql.NewCluster(address.Host)
	config.Keyspace, config.Timeout, config.ConnectTimeout, config.Metadata.CacheMode = "weir", time.Minute, time.Minute, gocql.Disabled
	return config.CreateSession()
})

func cql(t testing.TB, statements ...string) {
	t.Helper()
	keyspace(t)
	session, err := admin()
	Must(t, err)
	for _, statement := range statements {
		Must(t, table.Retry(t.Context(), time.Minute, func(err error) bool { return strings.Contains(strings.ToLower(err.Error()), "time") },
			func() error { return session.Query(statement).ExecContext(t.Context()) }))
	}
}

// texts runs a query for one text column.
func texts(t testing.TB, query string) (all []string) {
	t.Helper()
	session, err := admin()
	Must(t, err)
	iter := session.Query(query).IterContext(t.Context())
	for text := ""; iter.Scan(&text); {
		all = append(all, text)
	}
	Must(t, iter.Close())
	return all
}

func freshName() string { return "t" + strings.ToLower(rand.Text()[:10]) }

// newTable makes a table, runs statements in which $ stands for its name, and returns that and its path in a flow file.
func newTable(t testing.TB, columns string, statements ...string) (name, path string) {
	t.Helper()
	name = freshName()
	cql(t, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s)", name, columns))
	for _, statement := range statements {
		cql(t, strings.ReplaceAll(statement, "$", name))
	}
	return name, pathOf(t, name)
}

func pathOf(t testing.TB, name string) string { return fmt.Sprintf("path: '%s/%s'", keyspace(t), name) }

// large returns the URL of the large table, which is kept for later runs on the same cluster.
func large(t testing.TB, in string) string {
	t.Helper()
	url := fmt.Sprintf("%s/large%d", in, *Rows)
	if mark := nodeFile(strings.NewReplacer("/", "_", ":", "_").Replace(url)); !exists(mark) {
		Fill(t, &cassandra.Table{URL: url, Mode: tap.Append, Create: &cassandra.Create{Key: []string{"part"}, Clustering: []string{"id"}}})
		Must(t, os.WriteFile(mark, nil, 0o600))
	}
	return url
}
