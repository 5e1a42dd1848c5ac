package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/internal/label"
)

// mostWorkers catches a slip of the hand before it costs buffers for each worker, or files for each flow.
const mostWorkers = 4096

type runner struct {
	*flowFlags
	planning                *planFlags
	force, dryRun, quiet    bool
	workers, atOnce         int
	memory, splitSize       int64
	temp, statsFile         string
	checkpoints, reportFile string
}

func runCommand() *cobra.Command {
	var r runner
	command := &cobra.Command{
		Use:   "run FLOW...",
		Short: "Run flows, unless they are up to date",
		Long: "Run flow files, or folders of them. Each flow runs after those that write what it reads, unless it is up to date. " +
			"Its outputs appear all together, or not at all.",
		Example: "  weir run hits.yaml -p out=reports --memory 2GB\n  weir run nightly/",
		RunE:    func(command *cobra.Command, args []string) error { return r.run(command.Context(), args) },
	}
	r.flowFlags, r.planning = addFlowFlags(command), addPlanFlags(command)
	command.Args = someFlows
	flags := command.Flags()
	flags.BoolVar(&r.force, "force", false, "run every flow from its start, even if it is up to date; an incremental one still takes only new records")
	flags.BoolVar(&r.dryRun, "dry-run", false, "check the flows and say which would run, but write no output")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "print no progress and no summary")
	flags.Var(countFlag(&r.workers, mostWorkers), "workers", "process records on `N` threads (default: one for each core)")
	flags.Var(countFlag(&r.atOnce, mostWorkers), "at-once", "run at most `N` flows side by side; they share the workers and memory (default 4)")
	flags.Var(sizeFlag(&r.memory), "memory", "spill to disk beyond this `SIZE`, such as 256MB (default: half of the memory)")
	flags.Var(sizeFlag(&r.splitSize), "split-size", "give a worker this `SIZE` of input at a time (default: the format's choice)")
	flags.StringVar(&r.temp, "temp", "", "put spill files in this `FOLDER` (default: the system's)")
	flags.StringVar(&r.checkpoints, "checkpoints", "", "store checkpoints in this `FOLDER` (default: beside each flow's first output)")
	flags.Var(resultFlag(&r.statsFile, jsonStart), "stats", "write the run's figures to this `FILE` as JSON, also if it fails")
	flags.Var(resultFlag(&r.reportFile, htmlStart), "report", "describe the run in this HTML `FILE`, also if it fails")
	return command
}

func (r *runner) run(ctx context.Context, paths []string) error {
	tuneRuntime(r.memory)
	var stats weir.CascadeStats
	cascade, err := r.bind(paths)
	switch {
	case err != nil:
		stats.Status, stats.Flows = weir.Failed, []weir.Stats{{Name: nameOfWrongFlow(paths, err), Status: weir.Failed, Err: err}}
	case r.dryRun:
		stats.Flows, err = r.rehearse(ctx, cascade)
	default:
		stats, err = r.runCascade(ctx, cascade)
	}
	if r.statsFile != "" {
		err = errors.Join(err, writeStats(r.statsFile, stats))
	}
	if r.reportFile != "" {
		err = errors.Join(err, writeReport(ctx, r.reportFile, cascade, stats))
	}
	return err
}

func (r *runner) bind(paths []string) (*weir.Cascade, error) {
	cascade, err := r.cascade(paths, append(r.planning.options(), weir.Force(r.force), weir.Workers(r.workers), weir.Memory(r.memory),
		weir.SplitSize(r.splitSize), weir.Temp(r.temp), weir.Checkpoints(r.checkpoints), weir.OnPlan(r.planning.writeProof))...)
	if err != nil {
		return nil, err
	}
	if count := len(cascade.Flows()); count > 1 && r.planning.proofFile != "" {
		return nil, &weir.FlowError{Err: fmt.Errorf("--proof takes one flow, but there are %d: use weir explain --proof on each", count)}
	}
	cascade.AtOnce = r.atOnce
	return cascade, nil
}

func nameOfWrongFlow(paths []string, err error) string {
	if mistake, is := errors.AsType[*weir.FlowError](err); is && mistake.Place.File != "" {
		return flowfile.DefaultName(mistake.Place.File)
	}
	return flowfile.DefaultName(paths[0])
}

// runCascade reports on each of several flows as it ends. The failure of a flow that is alone is just the command's.
func (r *runner) runCascade(ctx context.Context, cascade *weir.Cascade) (weir.CascadeStats, error) {
	flows, shown := cascade.Flows(), newProgress(cascade)
	cascade.Listeners = append(cascade.Listeners, weir.Listener{FlowEnded: func(stats weir.Stats) {
		if stats.Status != weir.Failed && !r.quiet {
			fmt.Fprint(shown, summary(stats))
		} else if err := failureOf(ctx, stats); stats.Status == weir.Failed && err != nil && len(flows) > 1 {
			fmt.Fprintf(shown, "weir: %s: %s", label.Printable(stats.Name), complaint(err))
		}
	}})
	stop := func() {}
	if !r.quiet {
		stop = shown.follow(cascade.Stats)
	}
	stats, _ := cascade.Run(ctx)
	stop()
	var failures []error
	for i, flow := range stats.Flows {
		if err := failureOf(ctx, flow); err != nil {
			stats.Flows[i].Err, failures = err, append(failures, err)
		}
	}
	switch {
	case len(flows) > 1 && len(failures) > 0:
		return stats, &cascadeError{tally: tally(stats.Flows), failures: failures}
	case len(flows) > 1:
		fmt.Fprintln(r.summaries(), tally(stats.Flows))
	case stats.Status == weir.Skipped && r.planning.proofFile != "":
		return stats, r.plan(ctx, flows[0])
	}
	return stats, errors.Join(failures...)
}

// failureOf returns what the user is told of a flow that did not succeed, which may be nothing.
func failureOf(ctx context.Context, stats weir.Stats) error {
	switch err := stats.Err; {
	case stats.Status == weir.Blocked:
		return errors.New(stats.Reason)
	case err != nil && ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		return errors.New("interrupted: nothing was published")
	case !readerLeft(stats):
		return err
	case len(stats.Sinks) > 1 || stats.Trapped > 0:
		return errors.New("standard output was closed before the flow's end, so its other outputs were not published")
	}
	return nil
}

// cascadeError sums up failures that have been reported already.
type cascadeError struct {
	tally    string
	failures []error
}

func (e *cascadeError) Error() string   { return e.tally }
func (e *cascadeError) Unwrap() []error { return e.failures }

// plan plans a flow that will not run.
func (r *runner) plan(ctx context.Context, flow *weir.Flow) error {
	defer flow.Close()
	planned, err := flow.Plan(ctx)
	if err != nil {
		return err
	}
	return r.planning.writeProof(planned)
}

func (r *runner) summaries() io.Writer {
	if r.quiet {
		return io.Discard
	}
	return os.Stderr
}

// readerLeft reports whether a run failed because its standard output is a pipe into a program, such as head, that
// has had enough.
func readerLeft(stats weir.Stats) bool {
	const windowsPipeIsClosing = syscall.Errno(232)
	broken := errors.Is(stats.Err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(stats.Err, windowsPipeIsClosing)
	return broken && slices.ContainsFunc(stats.Sinks, func(s weir.TapStats) bool { return s.Tap == standardStream })
}
