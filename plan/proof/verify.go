package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/plan"
)

// StepError is the first step of a proof that is wrong.
type StepError struct {
	// Step counts from 1.
	Step int
	Rule string
	// Reason is text, as a rule's refusal of a false step is no mistake in the flow.
	Reason string
}

func (e *StepError) Error() string {
	return fmt.Sprintf("step %d (%q) is wrong: %s", e.Step, e.Rule, e.Reason)
}

// Verify replays a proof from a flow's graph, and returns the plan that it proves. It searches for nothing and consults
// no statistics. The proof must start from that graph, use only its registry's rules, give the hash that it claims at
// every step, and end at a complete plan. A wrong step gives a [*StepError].
func Verify(ctx context.Context, d *Document, start plan.Graph, registries plan.RegistrySet) (*plan.Plan, error) {
	if err := d.checkVersion(); err != nil {
		return nil, err
	}
	registry, known := registries.Registry(d.Registry)
	if !known {
		return nil, fmt.Errorf("the proof is for the registry %q, which this platform lacks: name the platform that it was made for", d.Registry)
	}
	if err := d.checkStart(&start); err != nil {
		return nil, err
	}
	p := plan.NewPlanner(start, registry)
	if err := replay(ctx, p, d.Steps); err != nil {
		return nil, err
	}
	if err := p.Finish(); err != nil {
		return nil, fmt.Errorf("the proof stops too soon, after %d steps: %s", len(d.Steps), err.Error())
	}
	return &p.Plan, nil
}

func replay(ctx context.Context, p *plan.Planner, steps []plan.ProofStep) error {
	for i, step := range steps {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := errors.New("it has no hash")
		if step.Hash != "" {
			err = p.Apply(step)
		}
		if err != nil {
			return &StepError{Step: i + 1, Rule: step.Rule, Reason: err.Error()}
		}
	}
	return nil
}

func (d *Document) checkStart(start *plan.Graph) error {
	const refusal = "the proof does not start from this flow"
	own := outline(start)
	for i, claimed := range d.StartPlan[:min(len(d.StartPlan), len(own))] {
		if e := own[i]; e.ID != claimed.ID || !sameText(e.Pipe, claimed.Pipe) || !sameText(e.Operator, claimed.Operator) || !slices.Equal(e.Inputs, claimed.Inputs) {
			return fmt.Errorf("%s: it has %s where the flow has %s (%s)", refusal, claimed, e, start.Element(e.ID).Place)
		}
	}
	switch {
	case len(d.StartPlan) != len(own):
		return fmt.Errorf("%s: it starts from %d elements, and the flow has %d", refusal, len(d.StartPlan), len(own))
	case d.Start != start.Hash():
		return fmt.Errorf("%s: its start has the hash %q, not %s, as when traps or levels differ", refusal, d.Start, start.Hash())
	}
	return nil
}

// sameText allows for JSON, which replaces each byte that is not UTF-8.
func sameText(a, b string) bool { return a == b || slices.Equal([]rune(a), []rune(b)) }

func (e Element) String() string {
	return fmt.Sprintf("#%d `%s` of %v in %q", e.ID, e.Operator, e.Inputs, e.Pipe)
}
