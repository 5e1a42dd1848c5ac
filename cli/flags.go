package cli

import (
	"fmt"
	"os"
	"slices"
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
	command.Flags().Var(choiceFlag(&f.assertions, assertionLevels), "assertions", "check assertions up to this `LEVEL`: none, valid or strict (default strict)")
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
