package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/plan"
)

// traceIndex lists a trace's graphs, and is the only list from which the next trace deletes any.
const (
	traceIndex  = "index.txt"
	indexHeader = "weir trace 1\n"
)

var traceFormats = map[string]func(*plan.Plan) string{".dot": DOT, ".svg": SVG, ".txt": func(p *plan.Plan) string { return Tree(&p.Graph) }}

var notInFileNames = regexp.MustCompile(`[^a-zA-Z0-9-]+`)

// Trace replays a plan's proof by the registry that made it, and writes into a folder the graph at the start and after
// each step, as text, DOT and SVG, and in times.txt the time of each phase and rule. It replaces an earlier trace.
func Trace(ctx context.Context, folder string, p *plan.Plan, registry plan.Registry) error {
	if err := clearTrace(folder); err != nil {
		return err
	}
	names := []string{"0000-start"}
	for i, step := range p.Proof.Steps {
		rule, _ := registry.Rule(step.Rule)
		names = append(names, fmt.Sprintf("%04d-%s-%s", i+1, rule.Phase, notInFileNames.ReplaceAllString(step.Rule, "_")))
	}
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666)
	}
	if err := errors.Join(write(traceIndex, indexHeader+strings.Join(names, "\n")+"\n"), write("times.txt", times(p))); err != nil {
		return err
	}
	replay := plan.NewPlanner(p.Start, registry)
	replay.Taps = p.Taps
	for i, name := range names {
		if i > 0 {
			if err := replay.Apply(p.Proof.Steps[i-1]); err != nil {
				return err
			}
		}
		for extension, show := range traceFormats {
			if err := cmp.Or(context.Cause(ctx), write(name+extension, show(&replay.Plan))); err != nil {
				return err
			}
		}
	}
	return nil
}

func clearTrace(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	index, _ := os.ReadFile(filepath.Join(folder, traceIndex))
	listed, isTrace := strings.CutPrefix(string(index), indexHeader)
	if !isTrace {
		for _, name := range []string{traceIndex, "times.txt"} {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return fmt.Errorf("%s has a file %s that is not part of a trace: choose another folder", folder, name)
			}
		}
	}
	for _, name := range strings.Fields(listed) {
		for extension := range traceFormats {
			if err := os.Remove(filepath.Join(folder, filepath.Base(name)+extension)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// times shows the time that each phase took and, under it, each of its rules.
func times(p *plan.Plan) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "phase and rule\tfired\tmicroseconds")
	counts := map[string]int{}
	for _, fired := range Rules(p) {
		counts[fired.Rule] = fired.Times
	}
	for phase := plan.PreBalance; phase <= plan.PostPipelines; phase++ {
		var rules strings.Builder
		var total time.Duration
		fired := 0
		for _, t := range p.Times {
			if t.Phase == phase {
				total, fired = total+t.Duration, fired+counts[t.Rule]
				fmt.Fprintf(&rules, "  %s\t%d\t%d\n", label.Printable(t.Rule), counts[t.Rule], t.Duration.Microseconds())
			}
		}
		fmt.Fprintf(table, "%s\t%d\t%d\n%s", phase, fired, total.Microseconds(), rules.String())
	}
	_ = table.Flush() // A Builder takes all.
	return out.String()
}
