package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/explain"
)

type explainFormat struct {
	plan    func(*plan.Plan) string
	cascade func(explain.Cascade) string
}

var explainFormats = map[string]explainFormat{
	"text": {explain.Text, explain.Cascade.Text}, "json": {explain.JSON, explain.Cascade.JSON},
	"dot": {explain.DOT, explain.Cascade.DOT}, "svg": {explain.SVG, explain.Cascade.SVG},
}

type explainFlags struct {
	flow     *flowFlags
	planning *planFlags
	format   explainFormat
	trace    string
}

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain FLOW...",
		Short: "Show how a flow would run, or how several depend on one another",
		Long: "Show how a flow would run. It reads enough of the sources to plan, writes no output, and needs no cluster.\n" +
			"For several flows, or a folder of them, show the cascade and what is stale.",
		Example: "  weir explain hits.yaml --platform hadoop\n  weir explain flows/ --format svg > cascade.svg",
	}
	f := explainFlags{flow: addFlowFlags(command), planning: addPlanFlags(command), format: explainFormats["text"]}
	command.Flags().Var(choiceFlag(&f.format, explainFormats), "format", "show it in this `FORMAT`: text, json, dot or svg (default text)")
	command.Flags().StringVar(&f.trace, "trace", "", "write the graph after each rule, and the time of each, into this `FOLDER`")
	command.Args = func(command *cobra.Command, args []string) error {
		if err := someFlows(command, args); err != nil {
			return err
		}
		if namesCascade(args) && (f.trace != "" || f.planning.proofFile != "") {
			return errors.New("--proof and --trace describe one plan, so name one flow file")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		describe := f.describePlan
		if namesCascade(args) {
			describe = f.describeCascade
		}
		shown, err := describe(command.Context(), args)
		if err != nil || f.planning.proofFile == standardStream {
			return err
		}
		return show(shown)
	}
	return command
}

func namesCascade(paths []string) bool {
	info, err := os.Stat(paths[0])
	return len(paths) > 1 || err == nil && info.IsDir()
}

func (f *explainFlags) describePlan(ctx context.Context, paths []string) (string, error) {
	flow, err := f.flow.bind(paths[0], f.planning.options()...)
	if err != nil {
		return "", err
	}
	defer flow.Close()
	planned, err := flow.Plan(ctx)
	if err != nil {
		return "", err
	}
	if f.trace != "" {
		registry, _ := flow.Registries().Registry(planned.Proof.Registry)
		if err := explain.Trace(ctx, f.trace, planned, registry); err != nil {
			return "", fmt.Errorf("writing the trace: %w", err)
		}
	}
	return f.format.plan(planned), f.planning.writeProof(planned)
}

// describeCascade plans no flow, as the inputs of the later ones need not exist yet.
func (f *explainFlags) describeCascade(ctx context.Context, paths []string) (string, error) {
	cascade, err := f.flow.cascade(paths, f.planning.options()...)
	if err != nil {
		return "", err
	}
	verdicts, err := cascade.Stale(ctx)
	if err != nil {
		return "", err
	}
	links := map[*weir.Flow][]explain.Link{}
	for _, link := range cascade.Links() {
		links[link.To] = append(links[link.To], explain.Link{Source: link.Source, Flow: link.From.Name(), Sink: link.Sink})
	}
	var shown explain.Cascade
	for _, v := range verdicts {
		shown = append(shown, explain.Flow{
			Name: v.Flow.Name(), Stale: v.Reason, Reads: spelt(v.Flow.Sources()), Writes: spelt(v.Flow.Sinks()), Links: links[v.Flow],
		})
	}
	return f.format.cascade(shown), nil
}

func spelt[T fmt.Stringer](taps []T) (names []string) {
	for _, t := range taps {
		names = append(names, t.String())
	}
	return names
}
