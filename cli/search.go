package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/plan/search"
)

// searchFlags say how hard to search for the order of joins, and where.
type searchFlags struct {
	budget, planners int
	command          string
	patience         time.Duration
}

func addSearchFlags(command *cobra.Command) *searchFlags {
	s, flags := new(searchFlags), command.Flags()
	flags.Var(countFlag(&s.budget, math.MaxInt32), "search-budget", fmt.Sprintf("cost at most `N` joins in search of their best order (default %d)", search.DefaultBudget))
	flags.Var(countFlag(&s.planners, search.MostPlanners), "planners", "share that search among `N` planner processes")
	flags.StringVar(&s.command, "planner-command", "", "start each planner with this shell `COMMAND`, such as 'ssh node$WEIR_PLANNER weir planner'")
	flags.Var(flagFunc(s.setPatience), "planner-patience", "give a planner's part to another after this `TIME` (default 4s, and more with a larger budget)")
	return s
}

func (s *searchFlags) setPatience(value string) (err error) {
	if s.patience, err = time.ParseDuration(value); err != nil || s.patience <= 0 {
		return errors.New("give a time such as 10s or 2m")
	}
	return nil
}

func (s *searchFlags) options() search.Options {
	grid := search.Grid{Planners: s.planners, Command: s.planner, Patience: s.patience, Warn: func(err error) {
		fmt.Fprintln(os.Stderr, "weir: warning:", label.Printable(err.Error()))
	}}
	if s.command != "" {
		grid.Planners = max(grid.Planners, 1)
	}
	return search.Options{Budget: s.budget, Grid: grid}
}

func (s *searchFlags) planner(ctx context.Context, number int) *exec.Cmd {
	if s.command != "" {
		process := shellCommand(ctx, s.command)
		process.Env = append(os.Environ(), fmt.Sprint("WEIR_PLANNER=", number))
		return process
	}
	self, err := os.Executable()
	process := exec.CommandContext(ctx, self, "planner")
	if err != nil {
		process.Err = err
	}
	return process
}

func plannerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "planner",
		Short: "Search one part of a plan for another weir (see --planners)",
		Long: "Read one request from standard input, and answer with a plan and its proof. --planners and --planner-command " +
			"start it. It needs neither the flow nor its data.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return search.Serve(command.Context(), os.Stdin, os.Stdout)
		},
	}
}
