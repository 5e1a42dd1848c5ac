// Package cli is weir's command line, as docs/command-line.md describes it. A program of your own can be that command,
// with the stores that it imports and, as a [Program], with flows that it defines:
//
//	func main() { cli.Main() }
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1 // the run or check failed
	exitWrong  = 2 // the flow or the command is wrong
)

// Main is the Main of a [Program] with no flows of its own.
func Main() { Program{}.Main() }

// Main runs the command in the program's arguments, and exits. It takes over the process: its signals, standard streams,
// logger and garbage collector.
func (p Program) Main() {
	program = p
	weir.ServeIfWorker()
	// A closed standard output must be an error like any other, so that the run cleans up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal kills.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx))
}

func execute(ctx context.Context) (status int) {
	root := &cobra.Command{
		Use:           program.name(),
		Short:         program.description(),
		Version:       version(),
		Example:       "  weir init logs/        # write a first flow file for some data\n  weir head logs.yaml    # see what it gives\n  weir run logs.yaml",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(runCommand(), statusCommand(), explainCommand(), initCommand(), headCommand(), schemaCommand(),
		verifyCommand(), plannerCommand(), versionCommand())

	// Errors from before this are about the arguments.
	understood := false
	verbose := root.PersistentFlags().Bool("verbose", false, "log what weir does, on standard error")
	root.PersistentPreRun = func(*cobra.Command, []string) {
		if understood = true; *verbose {
			slog.SetLogLoggerLevel(slog.LevelDebug)
		}
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	fmt.Fprint(os.Stderr, "weir: ", complaint(err))
	if !understood {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
		return exitWrong
	}
	if _, isWrong := errors.AsType[*weir.FlowError](err); isWrong {
		return exitWrong
	}
	return exitFailed
}

// complaint is what the user is told of an error.
func complaint(err error) string {
	if _, isTally := errors.AsType[*cascadeError](err); isTally {
		return printableLines(err.Error()) + "\n"
	}
	return printableLines(message(err)) + "\n" + excerpt(err)
}

// message starts a mistake in a flow with its FILE:LINE, whatever was under way when it was found.
func message(err error) string {
	if mistake, is := errors.AsType[*weir.FlowError](err); is && mistake.Place.File != "" {
		if doing, ends := strings.CutSuffix(err.Error(), mistake.Error()); ends && !strings.Contains(doing, "\n") {
			return mistake.Error()
		}
	}
	return err.Error()
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print weir's version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return show(fmt.Sprintf("weir %s, built with %s for %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
		},
	}
}

func version() string {
	if build, known := debug.ReadBuildInfo(); known && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
