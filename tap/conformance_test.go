package tap_test

import (
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/parquet"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
)

func TestConformance(t *testing.T) {
	lines := jsonl.Scheme(jsonl.Options{Fields: declarations})
	for name, c := range map[string]struct {
		path    string
		scheme  scheme.Scheme
		options []tap.FileOption
	}{
		"file":               {path: "/a.csv", scheme: typed()},
		"gzip":               {path: "/a.csv.gz", scheme: typed()},
		"zstd":               {path: "/a.jsonl.zst", scheme: lines},
		"parquet":            {path: "/a.parquet", scheme: parquet.Scheme()},
		"folder":             {path: "/a/", scheme: lines, options: []tap.FileOption{tap.Compression("gzip")}},
		"partitions":         {path: "/a/", scheme: typed(), options: []tap.FileOption{tap.Partition("note", "group")}},
		"parquet partitions": {path: "/a/", scheme: parquet.Scheme(), options: []tap.FileOption{tap.Partition("group")}},
		"packed partitions":  {path: "/a/", scheme: lines, options: []tap.FileOption{tap.Partition("group"), tap.Compression("zstd")}},
		"append":             {path: "/a/", scheme: typed(), options: []tap.FileOption{tap.Mode(tap.Append)}},
	} {
		for _, kind := range storeKinds {
			if testing.Short() && (kind == "disk") != (name == "file" || name == "partitions") {
				continue
			}
			t.Run(name+" on "+kind, func(t *testing.T) {
				t.Parallel()
				create := func(t *testing.T) taptest.Subject {
					_, url := newHooked(t, kind)
					if name == "file" && kind == "disk" {
						url = t.TempDir()
					}
					return taptest.Subject{
						Sink: tap.Files(url+c.path, c.scheme, c.options...), Source: tap.Files(url+c.path, c.scheme), Appends: name == "append",
					}
				}
				taptest.Sink(t, create)
				taptest.Source(t, func(t *testing.T, records []taptest.Record) tap.Source {
					s := create(t)
					must(t, taptest.Publish(t.Context(), s.Sink, records))
					return s.Source
				})
			})
		}
	}
}
