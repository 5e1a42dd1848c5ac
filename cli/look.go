package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/internal/glance"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/report"
)

// sampledRecords is how many records a suggestion rests on, by default.
const sampledRecords = 10_000

// lookFlags are those of the commands that take a look at data with no flow file.
type lookFlags struct {
	options map[string]string
	records int
}

func addLookFlags(command *cobra.Command, records int, usage string) *lookFlags {
	f := &lookFlags{options: map[string]string{}, records: records}
	command.Args = cobra.ExactArgs(1)
	command.Flags().VarP(pairsFlag(f.options), "option", "o", "give the source an option of flow files, as `NAME=VALUE`, such as format=csv; may be repeated")
	command.Flags().VarP(countFlag(&f.records, math.MaxInt), "records", "n", fmt.Sprintf("%s `N` records (default %d)", usage, records))
	return f
}

func (f *lookFlags) read(ctx context.Context, path string) (*glance.Sample, error) {
	sample, err := glance.Source{Path: path, Options: f.options}.Read(ctx, int64(f.records))
	if err == nil {
		for _, note := range sample.Notes {
			fmt.Fprintln(os.Stderr, label.Printable(note))
		}
		noteBad(sample.Bad)
	}
	return sample, err
}

func noteBad(bad *glance.Records) {
	if len(bad.Rows) == 0 {
		return
	}
	reason := bad.Value(0, "error")
	if file := bad.Value(0, "file"); file != "" {
		reason = file + ":" + bad.Value(0, "line") + ": " + reason
	}
	fmt.Fprintf(os.Stderr, "left out %s that a trap would take, such as %s\n", report.Records(int64(len(bad.Rows))), label.Printable(reason))
}

func headCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "head PATH | FLOW [PIPE]",
		Short:   "Show the first records of some data, or of a flow's source or pipe",
		Long:    "Show the first records of some data, or of a flow's source or pipe: by default, what its first sink takes. Nothing is written.",
		Example: "  weir head orders.parquet\n  weir head 'logs/*.gz' -o format=lines -n 3\n  weir head hits.yaml requests",
	}
	flow, look := addFlowFlags(command), addLookFlags(command, 10, "show")
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) > 0 && !isFlowFile(args[0]) {
			return cobra.ExactArgs(1)(command, args)
		}
		if len(args) > 0 && len(look.options) > 0 {
			return errors.New("-o is for a path of data: a flow file gives its sources' options itself")
		}
		return cobra.RangeArgs(1, 2)(command, args)
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		shown, err := first(command.Context(), append(args, ""), flow, look)
		if err != nil {
			return err
		}
		// It is 0 for anything but a terminal.
		width, _, _ := term.GetSize(int(os.Stdout.Fd()))
		return show(shown.Table(width))
	}
	return command
}

func isFlowFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

func first(ctx context.Context, args []string, flags *flowFlags, look *lookFlags) (*glance.Records, error) {
	if !isFlowFile(args[0]) {
		sample, err := look.read(ctx, args[0])
		if err != nil {
			return nil, err
		}
		return sample.Records, nil
	}
	file, err := flowfile.Read(args[0])
	if err != nil {
		return nil, err
	}
	shown, bad := new(glance.Records), new(glance.Records)
	flow, err := file.BindPreview(flags.params, flowfile.Preview{Of: args[1], Records: int64(look.records), To: shown, Bad: bad}, flags.options(nil)...)
	if err != nil {
		return nil, err
	}
	tuneRuntime(0)
	if _, err = flow.Run(ctx); err == nil {
		noteBad(bad)
	}
	return shown, err
}

func schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "schema PATH",
		Short:   "Suggest how a flow file declares some data",
		Long:    "Suggest how a flow file declares some data. The types fit its first records, so check them: a later value that does not fit is a bad record.",
		Example: "  weir schema orders.csv\n  weir schema export.txt -o format=csv -o encoding=latin1",
	}
	look := addLookFlags(command, sampledRecords, "look at")
	ofFlows := command.Flags().Bool("of-flow-files", false, "print the JSON Schema of flow files instead, for an editor")
	command.Args = func(command *cobra.Command, args []string) error {
		if *ofFlows {
			return cobra.ExactArgs(0)(command, args)
		}
		return cobra.ExactArgs(1)(command, args)
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if *ofFlows {
			return show(flowfile.JSONSchema)
		}
		sample, err := look.read(command.Context(), args[0])
		if err != nil {
			return err
		}
		return show(sample.Declaration())
	}
	return command
}

func initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "init PATH [FLOW]",
		Short:   "Write a flow file that sums up some data, to start from",
		Long:    "Write a flow file that sums up some data, to start from. It is named after the data, unless FLOW names it or is - for standard output.",
		Example: "  weir init logs/\n  weir init orders.csv revenue.yaml",
	}
	look := addLookFlags(command, sampledRecords, "look at")
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) > 1 && args[1] != standardStream && !isFlowFile(args[1]) {
			return fmt.Errorf("%s is no name for a flow file, which ends in .yaml: for several files of data, put their glob in quotes", args[1])
		}
		return cobra.RangeArgs(1, 2)(command, args)
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		sample, err := look.read(command.Context(), args[0])
		if err != nil {
			return err
		}
		to := append(args, sample.Name()+".yaml")[1]
		if to == standardStream {
			return show(sample.Starter())
		}
		if err := writeNew(to, sample.Starter()); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "wrote %s\n  see its result:  %[2]s head %[1]s\n  run it:          %[2]s run %[1]s\n", label.Printable(to), program.name())
		return nil
	}
	return command
}

func writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and is left as it is: name another file after the data's path", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
