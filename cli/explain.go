package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/explain"
)

var planFormats = map[string]func(*plan.Plan) string{"text": explain.Text, "json": explain.JSON, "dot": explain.DOT, "svg": explain.SVG}

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "explain FLOW",
		Short:   "Show how a flow would run",
		Long:    "Show how a flow would run. It reads enough of the sources to learn their fields, writes no output, and needs no cluster.",
		Example: "  weir explain hits.yaml --platform hadoop --format svg > plan.svg",
	}
	flags, planning := addFlowFlags(command), addPlanFlags(command)
	show, trace := explain.Text, ""
	command.Flags().Var(choiceFlag(&show, planFormats), "format", "show the plan in this `FORMAT`: text, json, dot or svg (default text)")
	command.Flags().StringVar(&trace, "trace", "", "write the graph after each rule, and the time of each, into this `FOLDER`")
	command.RunE = func(command *cobra.Command, args []string) error {
		flow, err := flags.bind(args[0], planning.options()...)
		if err != nil {
			return err
		}
		defer flow.Close()
		planned, err := flow.Plan(command.Context())
		if err == nil {
			err = planning.writeProof(planned)
		}
		if err == nil && trace != "" {
			err = writeTrace(trace, flow, planned)
		}
		if err == nil && planning.proofFile != standardStream {
			_, err = os.Stdout.WriteString(show(planned))
		}
		if errors.Is(err, syscall.EPIPE) {
			return nil
		}
		return err
	}
	return command
}

func writeTrace(folder string, flow *weir.Flow, planned *plan.Plan) error {
	registry, _ := flow.Registries().Registry(planned.Proof.Registry)
	if err := explain.Trace(folder, planned, registry); err != nil {
		return fmt.Errorf("writing the trace: %w", err)
	}
	return nil
}
