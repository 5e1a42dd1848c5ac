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
)

type runner struct {
	*flowFlags
	planning             *planFlags
	force, dryRun, quiet bool
	workers              int
	memory, splitSize    int64
	temp, statsFile      string
}

func runCommand() *cobra.Command {
	var r runner
	command := &cobra.Command{
		Use:     "run FLOW",
		Short:   "Run a flow, unless it is up to date",
		Long:    "Run a flow, unless it is up to date. Its outputs appear all together, or not at all.",
		Example: "  weir run hits.yaml -p out=reports --memory 2GB",
		RunE:    func(command *cobra.Command, args []string) error { return r.run(command.Context(), args[0]) },
	}
	r.flowFlags, r.planning = addFlowFlags(command), addPlanFlags(command)
	flags := command.Flags()
	flags.BoolVar(&r.force, "force", false, "run the flow even if it is up to date")
	flags.BoolVar(&r.dryRun, "dry-run", false, "check the flow and say whether it would run, but write no output")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "print no summary")
	flags.Var(workersFlag(&r.workers), "workers", "process records on `N` threads (default: one for each core)")
	flags.Var(sizeFlag(&r.memory), "memory", "spill to disk beyond this `SIZE`, such as 256MB (default: half of the memory)")
	flags.Var(sizeFlag(&r.splitSize), "split-size", "give a worker this `SIZE` of input at a time (default: the format's choice)")
	flags.StringVar(&r.temp, "temp", "", "put spill files in this `FOLDER` (default: the system's)")
	flags.StringVar(&r.statsFile, "stats", "", "write the run's figures to this `FILE` as JSON, also if it fails")
	return command
}

func (r *runner) run(ctx context.Context, path string) error {
	tuneRuntime(r.memory)
	stats, err := r.runFlow(ctx, path)
	switch {
	case err != nil && ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		err = errors.New("interrupted: nothing was published")
	case readerLeft(stats, err) && (len(stats.Sinks) > 1 || stats.Trapped > 0):
		err = errors.New("standard output was closed before the flow's end, so its other outputs were not published")
	}
	var unwritten error
	if r.statsFile != "" {
		unwritten = writeStats(r.statsFile, stats, err)
	}
	if readerLeft(stats, err) {
		err = nil
	}
	return errors.Join(err, unwritten)
}

func (r *runner) runFlow(ctx context.Context, path string) (weir.Stats, error) {
	flow, err := r.bind(path, append(r.planning.options(), weir.Force(r.force), weir.Workers(r.workers), weir.Memory(r.memory),
		weir.SplitSize(r.splitSize), weir.Temp(r.temp), weir.OnPlan(r.planning.writeProof))...)
	if err != nil {
		return weir.Stats{Name: flowfile.DefaultName(path), Status: weir.Failed}, err
	}
	if r.dryRun {
		if err := r.rehearse(ctx, flow); err != nil {
			return weir.Stats{Name: flow.Name(), Status: weir.Failed}, err
		}
		return weir.Stats{Name: flow.Name(), Status: weir.Skipped}, nil
	}
	stats, err := flow.Run(ctx)
	if stats.Status == weir.Skipped && r.planning.proofFile != "" {
		defer flow.Close()
		err = r.plan(ctx, flow)
	}
	if err == nil {
		fmt.Fprint(r.summaries(), summary(stats))
	}
	return stats, err
}

// rehearse finds the mistakes that a run would find before its first record, and says what it would do.
func (r *runner) rehearse(ctx context.Context, flow *weir.Flow) error {
	defer flow.Close()
	if err := flow.CanRun(); err != nil {
		return err
	}
	reason, err := flow.Stale(ctx)
	if err != nil {
		return err
	}
	if err := r.plan(ctx, flow); err != nil {
		return err
	}
	verdict := "up to date"
	if reason != "" {
		verdict = "would run (" + reason + ")"
	} else if r.force {
		verdict = "would run (forced)"
	}
	fmt.Fprintln(r.summaries(), printable(flow.Name()+": "+verdict))
	return nil
}

// plan plans a flow that will not run.
func (r *runner) plan(ctx context.Context, flow *weir.Flow) error {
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
func readerLeft(stats weir.Stats, err error) bool {
	const windowsPipeIsClosing = syscall.Errno(232)
	broken := errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(err, windowsPipeIsClosing)
	return broken && slices.ContainsFunc(stats.Sinks, func(s weir.TapStats) bool { return s.Tap == standardStream })
}
