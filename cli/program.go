package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir"
)

// Program is a command of your own that has all of weir's commands and flags.
type Program struct {
	// Name is how its help calls it. The default is weir.
	Name string
	// Flows can be named wherever a flow file can, and get the parameters of -p. Write ./NAME for a file of such a name.
	Flows []*weir.Definition
	// Options are given to every flow, as [weir.Pure] must be for flow files whose registered steps have closures.
	Options []weir.Option
}

// program is the one that has taken over the process.
var program Program

func (p Program) name() string { return cmp.Or(p.Name, "weir") }

func (p Program) flowNamed(name string) *weir.Definition {
	if at := slices.IndexFunc(p.Flows, func(d *weir.Definition) bool { return d.Name() == name }); at >= 0 {
		return p.Flows[at]
	}
	return nil
}

func (p Program) description() string {
	if len(p.Flows) == 0 {
		return p.name() + " runs batch data flows that are written in YAML"
	}
	var names []string
	for _, d := range p.Flows {
		names = append(names, d.Name())
	}
	return p.name() + " runs batch data flows: flow files, and its own flows " + strings.Join(names, ", ")
}
