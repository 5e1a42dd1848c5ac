package weir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
)

// assembler turns pipes into a graph. Elements are numbered from the sinks up, so the order in which pipes were
// built makes no difference to the graph's hash.
type assembler struct {
	flow        *Flow
	added       map[*Pipe]plan.ID
	checkpoints []string
}

func (f *Flow) buildGraph() error {
	a := assembler{flow: f, added: map[*Pipe]plan.ID{}}
	for i, s := range f.sinks {
		last, err := a.add(s.pipe)
		if err != nil {
			return err
		}
		operator := plan.Sink{Index: i}
		if clustered, is := s.tap.(tap.Clustered); is {
			operator.ClusterBy = clustered.ClusterBy()
		}
		f.graph.Add(&plan.Element{Pipe: s.pipe.name, Place: s.place}, operator, last)
	}
	for _, s := range f.sources {
		if f.sourceNamed(s.name) != s {
			return plan.At(s.place, fmt.Errorf("two sources have the name %q", s.name))
		}
		if s.element == 0 {
			return plan.At(s.place, fmt.Errorf("the source %q reaches no sink: use it or remove it", s.name))
		}
	}
	trapped, err := f.trappedNames()
	f.graph.Settings = plan.Settings{Assertions: f.assertions, Debug: f.debug, Trapped: trapped}
	return err
}

func (f *Flow) sourceNamed(name string) *source {
	for _, s := range f.sources {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (a *assembler) add(p *Pipe) (plan.ID, error) {
	if id, done := a.added[p]; done {
		return id, nil
	}
	if p.err != nil {
		return 0, plan.At(p.place, p.err)
	}
	if len(p.inputs) == 0 {
		return a.addSource(p)
	}
	inputs := make([]plan.ID, len(p.inputs))
	for i, input := range p.inputs {
		if input == nil {
			return 0, plan.At(p.place, errors.New("one of the pipes is nil"))
		}
		var err error
		if inputs[i], err = a.add(input); err != nil {
			return 0, err
		}
	}
	if checkpoint, is := p.operator.(plan.Checkpoint); is {
		if slices.Contains(a.checkpoints, checkpoint.Name) {
			return 0, plan.At(p.place, fmt.Errorf("two checkpoints have the name %q", checkpoint.Name))
		}
		a.checkpoints = append(a.checkpoints, checkpoint.Name)
	}
	like := &plan.Element{Pipe: p.name, Place: p.place}
	id := a.flow.graph.Add(like, p.operator, inputs...)
	if _, isMerge := p.operator.(plan.Merge); isMerge && p.name != p.inputs[0].name {
		id = a.flow.graph.Add(like, plan.Name{}, id)
	}
	a.added[p] = id
	return id, nil
}

func (a *assembler) addSource(p *Pipe) (plan.ID, error) {
	s := a.flow.sourceNamed(p.name)
	if s == nil {
		var names []string
		for _, s := range a.flow.sources {
			names = append(names, s.name)
		}
		return 0, plan.At(p.place, suggest.Unknown("source", p.name, names))
	}
	if s.element == 0 {
		s.element = a.flow.graph.Add(&plan.Element{Pipe: s.name, Place: s.place}, plan.Source{})
	}
	return s.element, nil
}

func (f *Flow) trappedNames() ([]string, error) {
	known := []string{plan.AnyPipe}
	for e := range f.graph.All() {
		known = append(known, e.Pipe)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	var trapped []string
	for _, t := range f.traps {
		if !slices.Contains(known, t.name) {
			return nil, plan.At(t.place, suggest.Unknown("source or pipe", t.name, known))
		}
		if slices.Contains(trapped, t.name) {
			return nil, plan.At(t.place, fmt.Errorf("two traps cover %q", t.name))
		}
		trapped = append(trapped, t.name)
	}
	slices.Sort(trapped)
	return trapped, nil
}
