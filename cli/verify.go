package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/plan/proof"
)

func verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify FLOW PROOF",
		Short: "Check the proof of a plan",
		Long: "Replay a proof that --proof wrote, and name the first step that is wrong. It searches for nothing, " +
			"and reads only enough of the sources to learn their fields.",
		Example: "  weir explain hits.yaml --proof hits.proof\n  weir verify hits.yaml hits.proof",
	}
	flags, connector := addFlowFlags(command), addPlatformFlag(command)
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) != 2 {
			return fmt.Errorf("name a flow file and a proof, as in: %s flow.yaml flow.proof", command.CommandPath())
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		flow, err := flags.bind(args[0], weir.Platform((*connector)()))
		if err != nil {
			return err
		}
		defer flow.Close()
		claimed, err := readProof(args[1])
		if err != nil {
			return err
		}
		proved, err := flow.Verify(command.Context(), claimed)
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		fmt.Fprintf(os.Stderr, "%s: the proof holds: %d steps lead to the plan %s\n", label.Printable(flow.Name()), len(claimed.Steps), proved.Graph.Hash())
		return nil
	}
	return command
}

func readProof(path string) (*proof.Document, error) {
	file := os.Stdin
	if path != standardStream {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("reading the proof: %w", err)
		}
		defer file.Close()
	}
	claimed, err := proof.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return claimed, nil
}
