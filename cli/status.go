package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/label"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status FLOW...",
		Short: "Say whether flows are up to date, and if not, why",
	}
	flags := addFlowFlags(command)
	command.Args = someFlows
	command.RunE = func(command *cobra.Command, args []string) error {
		tuneRuntime(0)
		cascade, err := flags.cascade(args)
		if err != nil {
			return err
		}
		verdicts, unchecked := cascade.Stale(command.Context())
		if unchecked != nil && command.Context().Err() != nil {
			return unchecked
		}
		var lines strings.Builder
		for _, v := range verdicts {
			verdict := "up to date"
			if v.Reason != "" {
				verdict = "stale (" + v.Reason + ")"
			}
			fmt.Fprintln(&lines, label.Printable(v.Flow.Name()+": "+verdict))
		}
		return errors.Join(unchecked, show(lines.String()))
	}
	return command
}
