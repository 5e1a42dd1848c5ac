//go:build unix

package cassandra_test

import (
	"path"
	"syscall"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap/cassandra"
	"github.com/weir/weir/tap/values"
)

// BenchmarkScan gets every row of the large table into a struct. It reports the client's own processor time too,
// since servers on the same machine are the limit.
func BenchmarkScan(b *testing.B) {
	url := large(b, keyspace(b))
	session, err := admin()
	Must(b, err)
	measure := func(name string, scan func(take func(Row) error) error) {
		b.Run(name, func(b *testing.B) {
			before := processorTime(b)
			for b.Loop() {
				count := 0
				if Must(b, scan(func(Row) error { count++; return nil })); count != *Rows {
					b.Fatalf("%d rows came", count)
				}
			}
			b.ReportMetric((processorTime(b)-before).Seconds()/float64(b.N), "client-s/op")
		})
	}
	measure("select", func(take func(Row) error) error {
		iter := session.Query("SELECT part, id, note, price FROM " + path.Base(url)).Consistency(gocql.LocalQuorum).IterContext(b.Context())
		for r := (Row{}); iter.Scan(&r.Part, &r.ID, &r.Note, &r.Price) && take(r) == nil; {
		}
		return iter.Close()
	})
	measure("weir", func(take func(Row) error) error {
		flow, err := weir.Bind(weir.Source("rows", &cassandra.Table{URL: url}), weir.Sink(weir.NewPipe("rows"), values.ToFunc(take)))
		if err == nil {
			_, err = flow.Run(b.Context())
		}
		return err
	})
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
