package cli

import (
	"strings"
	"testing"

	"github.com/weir/weir"
)

func running(bytes, total int64) weir.Stats {
	return weir.Stats{Name: "tides\x1b", Status: weir.Running, Read: 1200, Span: weir.Span{Seconds: 4}, Progress: weir.Progress{Bytes: bytes, Total: total}}
}

func TestProgressInLines(t *testing.T) {
	var out strings.Builder
	p := &progress{out: &out}
	p.update([]weir.Stats{running(1<<30, 4<<30), running(0, 0), running(1<<20, 1<<20), {Name: "other", Status: weir.Done}})
	const want = `tides\x1b: 25% of 4.0 GiB, 256 MiB/s, 13s left
tides\x1b: 1,200 records in 4s
tides\x1b: read 1.0 MiB, finishing after 4s
`
	if out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}

func TestWhatIsWrittenBesideBarsIsNotLost(t *testing.T) {
	var out strings.Builder
	p := &progress{out: &out, terminal: true, shown: map[string]*flowBar{}}
	flow := running(1<<20, 4<<20)
	p.update([]weir.Stats{flow})
	if _, err := p.Write([]byte("the summary\n")); err != nil {
		t.Fatal(err)
	}
	flow.Status = weir.Done
	p.follow(func() weir.CascadeStats { return weir.CascadeStats{Flows: []weir.Stats{flow}} })()
	if got := out.String(); strings.Count(got, "the summary\n") != 1 {
		t.Errorf("got %q", got)
	}
}
