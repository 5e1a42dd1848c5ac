package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status FLOW",
		Short: "Say whether a flow is up to date, and if not, why",
	}
	flags := addFlowFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		flow, err := flags.bind(args[0])
		if err != nil {
			return err
		}
		defer flow.Close()
		reason, err := flow.Stale(command.Context())
		if err != nil {
			return err
		}
		verdict := "up to date"
		if reason != "" {
			verdict = "stale (" + reason + ")"
		}
		_, err = fmt.Println(printable(flow.Name() + ": " + verdict))
		return err
	}
	return command
}
