package remotetest

import (
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/parquet"
	"github.com/weir/weir/tap"
	_ "github.com/weir/weir/tap/hdfs"
	_ "github.com/weir/weir/tap/s3"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
)

func onEachStore(t *testing.T, test func(t *testing.T, folder store.Location)) {
	for _, kind := range []string{"s3", "hdfs"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, Folder(t, kind))
		})
	}
}

func TestTapConformance(t *testing.T) {
	typed := csv.Scheme(csv.Options{Fields: []tuple.Declaration{tuple.Declare("id", tuple.Int)}})
	for name, c := range map[string]struct {
		path    string
		scheme  scheme.Scheme
		options []tap.FileOption
	}{
		"gzip":       {path: "/a.csv.gz", scheme: typed},
		"partitions": {path: "/a/", scheme: parquet.Scheme(), options: []tap.FileOption{tap.Partition("group")}},
		"append":     {path: "/a/", scheme: typed, options: []tap.FileOption{tap.Mode(tap.Append)}},
	} {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, folder store.Location) {
				create := func(t *testing.T) taptest.Subject {
					url := Folder(t, folder.Scheme).String() + c.path
					return taptest.Subject{Sink: tap.Files(url, c.scheme, c.options...), Source: tap.Files(url, c.scheme), Appends: name == "append"}
				}
				taptest.Sink(t, create)
				taptest.Source(t, func(t *testing.T, records []taptest.Record) tap.Source {
					s := create(t)
					Must(t, taptest.Publish(t.Context(), s.Sink, records))
					return s.Source
				})
			})
		})
	}
}
