package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/report"
)

// A run that ends before the first of these shows no progress.
const (
	barInterval  = 250 * time.Millisecond
	lineInterval = 10 * time.Second
)

// progress shows how far the running flows are: as bars on a terminal, and as lines elsewhere. It uses no colour.
// What is written to it appears above the bars.
type progress struct {
	out      io.Writer
	terminal bool
	mu       sync.Mutex
	// bars is nil until one is needed.
	bars  *mpb.Progress
	shown map[string]*flowBar
}

type flowBar struct {
	*mpb.Bar
	pace atomic.Pointer[string]
}

func newProgress(cascade *weir.Cascade) *progress {
	terminal := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	for _, flow := range cascade.Flows() {
		for _, sink := range flow.Sinks() {
			// Bars would be drawn over records, also those that come through a pager.
			terminal = terminal && sink.String() != standardStream
		}
	}
	return &progress{out: os.Stderr, terminal: terminal, shown: map[string]*flowBar{}}
}

func (p *progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bars != nil {
		return p.bars.Write(text)
	}
	return p.out.Write(text)
}

// follow shows the figures as they change, until the function that it returns is called.
func (p *progress) follow(figures func() weir.CascadeStats) (stop func()) {
	ticker, stopped := time.NewTicker(lineInterval), make(chan struct{})
	if p.terminal {
		ticker.Reset(barInterval)
	}
	var following sync.WaitGroup
	following.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.update(figures().Flows)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		following.Wait()
		if p.update(figures().Flows); p.bars != nil {
			p.bars.Wait()
		}
	}
}

func (p *progress) update(flows []weir.Stats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, flow := range flows {
		switch bar := p.shown[flow.Name]; {
		case flow.Status == weir.Running && p.terminal:
			p.draw(flow)
		case flow.Status == weir.Running:
			fmt.Fprintf(p.out, "%s: %s\n", label.Printable(flow.Name), pace(flow))
		case bar != nil:
			bar.Abort(true)
			delete(p.shown, flow.Name)
		}
	}
}

func (p *progress) draw(flow weir.Stats) {
	if p.bars == nil {
		p.bars = mpb.New(mpb.WithOutput(p.out), mpb.WithWidth(30), mpb.WithAutoRefresh())
	}
	bar := p.shown[flow.Name]
	if bar == nil {
		bar = new(flowBar)
		bar.pace.Store(new(""))
		// With no total at first, it stays until its flow ends, and not only until all has been read.
		bar.Bar = p.bars.AddBar(0, mpb.PrependDecorators(decor.Name(label.Printable(flow.Name), decor.WCSyncWidthR)),
			mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *bar.pace.Load() })))
		p.shown[flow.Name] = bar
	}
	bar.pace.Store(new(pace(flow)))
	bar.SetTotal(flow.Progress.Total, false)
	bar.SetCurrent(flow.Progress.Bytes)
}

// pace says how much of its sources a running flow has read, how fast, and how long the rest should take.
func pace(flow weir.Stats) string {
	read, total := flow.Progress.Bytes, flow.Progress.Total
	elapsed := time.Duration(flow.Seconds * float64(time.Second)).Round(time.Second)
	switch {
	case total == 0 || read == 0:
		return fmt.Sprintf("%s in %s", report.Records(flow.Read), elapsed)
	case read >= total:
		return fmt.Sprintf("read %s, finishing after %s", humanize.IBytes(uint64(total)), elapsed)
	}
	rate := float64(read) / flow.Seconds
	left := time.Duration(float64(total-read)/rate+1) * time.Second
	return strings.Join([]string{
		fmt.Sprintf("%d%% of %s", int(100*float64(read)/float64(total)), humanize.IBytes(uint64(total))), humanize.IBytes(uint64(rate)) + "/s", left.String() + " left",
	}, ", ")
}
