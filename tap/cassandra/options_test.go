package cassandra_test

import (
	"strings"
	"testing"

	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap/cassandra"
)

func TestMistakesAreFoundWithoutAServer(t *testing.T) {
	const path = "path: 'cassandra://127.0.0.1:1/shop/orders'"
	for sink, want := range map[string]string{
		path:                                 "never truncates",
		path + ", mode: replacePartitions":   "only mode: append",
		path + ", mode: keep":                "a failed run left",
		path + ", consistency: local_quorom": `"LOCAL_QUORUM"`,
		path + ", password: hunter2":         `"password"`,
		path + ", credentials: hunter2":      "a name in capitals",
		path + ", tls: {cert: a.pem}":        "both cert and key",
		path + ", create: true":              "create needs",
		path + ", ttl: 9000000000000000000":  "20 years",

		"path: 'cassandra://127.0.0.1:1/shop'":                          "HOST:PORT/KEYSPACE/TABLE",
		"path: 'cassandra://me:hunter2/shop/orders'":                    "HOST:PORT/KEYSPACE/TABLE",
		"path: 'cassandra://me:hunter2@127.0.0.1:1/shop/orders'":        "CASSANDRA_PASSWORD",
		"path: 'cassandra://127.0.0.1:1/shop/orders?password=@hunter2'": "CASSANDRA_PASSWORD",
	} {
		_, err := Flow{Input: `{"id":1}`, Sink: sink}.Try(t)
		if WantError(t, err, "flow.yaml:3", want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows the password", err)
		}
	}
}

func TestOneTableHasOneName(t *testing.T) {
	got := (&cassandra.Table{URL: "CASSANDRA://Two,[::1]:09043,one:9042/shop/Orders"}).String()
	if want := "cassandra://[::1]:9043,one:9042,two:9042/shop/Orders"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
