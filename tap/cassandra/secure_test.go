package cassandra_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weir/weir"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/taptest"
)

func TestSecureCluster(t *testing.T) {
	name, ca, password := freshName(), nodeFile("ca.pem"), os.Getenv("CASSANDRA_PASSWORD")
	path := pathOf(t, name)
	proof := fmt.Sprintf("cert: '%s', key: '%s'", ca, nodeFile("key.pem"))
	trusting := fmt.Sprintf("%s, tls: {ca: '%s', %s}", path, ca, proof)
	OnClusters(t, func(t *testing.T, cluster weir.Option) {
		Flow{Input: `{"id":1}`, Sink: trusting + ", mode: append, create: {key: id}"}.Run(t, cluster)
		WantLines(t, Flow{Source: trusting}.Run(t, cluster).Records, `{"id":1}`)
	})
	WantLines(t, Flow{Source: path + ", tls: {insecure: true, " + proof + "}"}.Run(t).Records, `{"id":1}`)

	t.Setenv("WRONG_USERNAME", "weir")
	t.Setenv("WRONG_PASSWORD", password+"x")
	for source, want := range map[string]string{
		path:                 "set tls",
		path + ", tls: true": "set ca",
		fmt.Sprintf("%s, tls: {ca: '%s', serverName: other}", path, ca): "other",
		fmt.Sprintf("%s, tls: {ca: '%s'}", path, ca):                    "cannot connect",
		trusting + ", credentials: WRONG":                               "incorrect",
		trusting + ", credentials: UNSET":                               "set UNSET_USERNAME",
	} {
		_, err := Flow{Source: source}.Try(t)
		if WantError(t, err, name, want); strings.Contains(fmt.Sprint(err), password) {
			t.Errorf("%v shows the password", err)
		}
		t.Log(err)
	}
}

func TestSecureWorkersNeedOnlyTheAccess(t *testing.T) {
	password, ca := os.Getenv("CASSANDRA_PASSWORD"), t.TempDir()+"/ca.pem"
	table := &cassandra.Table{
		URL: keyspace(t) + "/" + freshName(), TLS: &cassandra.TLS{CA: ca, Cert: ca, Key: nodeFile("key.pem")},
		Mode: tap.Append, Create: &cassandra.Create{Key: []string{"id"}},
	}
	Must(t, os.Symlink(nodeFile("ca.pem"), ca))
	output, err := table.Stage(t.Context(), taptest.Staging(1))
	Must(t, err)
	exported, err := output.(tap.PortableOutput).Export(t.Context(), store.Location{})
	Must(t, err)
	Must(t, output.Abort(t.Context()))
	shared, _ := divide(t, table, 1<<20)
	if strings.Contains(table.String()+table.Logic()+string(exported)+string(shared), password) {
		t.Error("the password is outside the Access")
	}

	access, err := table.Access(t.Context())
	Must(t, err)
	Must(t, os.Remove(ca))
	t.Setenv("CASSANDRA_USERNAME", "")
	t.Setenv("CASSANDRA_PASSWORD", "")
	for name, value := range access.Environment {
		t.Setenv(name, value)
	}
	Must(t, taptest.Publish(t.Context(), table, taptest.Records(1, 3)))
}
