package cli

import (
	"testing"

	"github.com/weir/weir"
)

func TestSummary(t *testing.T) {
	got := summary(weir.Stats{
		Name: "tides", Status: weir.Done, Read: 1234567, Spilled: 48 << 20, Span: weir.Span{Seconds: 1.256},
		Sinks:    []weir.TapStats{{Tap: "-", Records: 1}, {Tap: "out/", Records: 1000}},
		Traps:    []weir.TapStats{{Pipe: "gauges", Tap: "bad.jsonl", Records: 2}},
		Counters: map[string]int64{"unseen": 0, "empty rows skipped": 3},
	})
	const want = `tides: read 1,234,567 records in 1.26 s
  wrote 1 record to standard output
  wrote 1,000 records to out/
  trapped 2 records of gauges in bad.jsonl
  empty rows skipped: 3
  spilled 48 MiB to disk
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
