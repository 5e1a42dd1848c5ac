package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/op"
)

// flowFlags are those of every command that takes a flow: what decides its logic.
type flowFlags struct {
	params     map[string]string
	assertions op.AssertionLevel
}

var assertionLevels = map[string]op.AssertionLevel{"none": op.NoAssertions, "valid": op.ValidAssertions, "strict": op.StrictAssertions}

func addFlowFlags(command *cobra.Command) *flowFlags {
	f := &flowFlags{params: map[string]string{}, assertions: op.StrictAssertions}
	command.Args = oneFlow
	command.Flags().VarP(pairsFlag(f.params), "param", "p", "give a parameter its value, as `NAME=VALUE`; may be repeated")
	command.Flags().Var(flagFunc(f.setAssertions), "assertions", "check assertions up to this `LEVEL`: none, valid or strict (default strict)")
	return f
}

func oneFlow(command *cobra.Command, args []string) error {
	if err := someFlows(command, args); err != nil || len(args) == 1 {
		return err
	}
	return fmt.Errorf("%s takes one flow file, but was given %d", command.Name(), len(args))
}

// someFlows takes flow files, and folders of them.
func someFlows(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a flow file, as in: %s flow.yaml", command.CommandPath())
	}
	for _, arg := range args[1:] {
		if !strings.Contains(arg, "=") {
			continue
		}
		if _, err := os.Stat(arg); err != nil {
			return fmt.Errorf("each parameter needs a -p of its own, as in: -p %s", arg)
		}
	}
	return nil
}

func pairsFlag(values map[string]string) flagFunc {
	return func(pair string) error {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return errors.New("write NAME=VALUE")
		}
		values[name] = value
		return nil
	}
}

func (f *flowFlags) setAssertions(name string) error {
	level, known := assertionLevels[name]
	if !known {
		return errors.New("choose from none, valid and strict")
	}
	f.assertions = level
	return nil
}

func (f *flowFlags) options(more []weir.Option) []weir.Option {
	return slices.Concat(program.Options, more, []weir.Option{weir.Assertions(f.assertions)})
}

func (f *flowFlags) bind(path string, options ...weir.Option) (*weir.Flow, error) {
	if defined := program.flowNamed(path); defined != nil {
		return defined.Bind(f.params, f.options(options)...)
	}
	file, err := flowfile.Read(path)
	if err != nil {
		return nil, err
	}
	return file.Bind(f.params, f.options(options)...)
}

func (f *flowFlags) cascade(names []string, options ...weir.Option) (*weir.Cascade, error) {
	var defined []*weir.Definition
	var paths []string
	for _, name := range names {
		if d := program.flowNamed(name); d == nil {
			paths = append(paths, name)
		} else if !slices.Contains(defined, d) {
			defined = append(defined, d)
		}
	}
	return flowfile.CascadeWith(defined, paths, f.params, f.options(options)...)
}

// flagFunc is a flag that hands each of its values to a function.
type flagFunc func(string) error

func (f flagFunc) Set(value string) error { return f(value) }
func (flagFunc) String() string           { return "" }
func (flagFunc) Type() string             { return "string" }

func sizeFlag(bytes *int64) flagFunc {
	return func(value string) (err error) {
		*bytes, err = flowfile.ParseSize(value)
		return err
	}
}

// mostWorkers catches a slip of the hand before it costs buffers for each worker, or files for each flow.
const mostWorkers = 4096

func workersFlag(workers *int) flagFunc {
	return func(value string) (err error) {
		if *workers, err = strconv.Atoi(value); err != nil || *workers < 1 || *workers > mostWorkers {
			return fmt.Errorf("give a whole number from 1 to %d", mostWorkers)
		}
		return nil
	}
}
