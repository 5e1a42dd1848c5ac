package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Planner is a plan in the making. Every change goes through it, and is recorded in the proof.
type Planner struct {
	Plan
	registry Registry
	phase    Phase // those before it have ended
}

// NewPlanner starts to plan a graph, whose sources must have their fields.
func NewPlanner(start Graph, registry Registry) *Planner {
	proof := Proof{Version: ProofVersion, Registry: registry.Name, Start: start.Hash()}
	return &Planner{Plan: Plan{Graph: start, Start: start, Proof: proof}, registry: registry}
}

func (r Registry) plan(ctx context.Context, start Graph) (*Plan, error) {
	p := NewPlanner(start, r)
	if err := p.RunThrough(ctx, PostPipelines); err != nil {
		return nil, err
	}
	return &p.Plan, nil
}

// Registry returns the rules that it plans with.
func (p *Planner) Registry() Registry { return p.registry }

// fork returns a planner that goes on from here without affecting p.
func (p *Planner) fork() *Planner {
	fork := *p
	fork.Proof.Steps, fork.Times = slices.Clip(p.Proof.Steps), slices.Clone(p.Times)
	return &fork
}

// RunThrough runs the phases that have not ended yet, up to and including last.
func (p *Planner) RunThrough(ctx context.Context, last Phase) error {
	if err := p.registry.validate(); err != nil {
		return err
	}
	for ; p.phase <= min(last, PostPipelines); p.phase++ {
		if err := p.settle(ctx); err != nil {
			return err
		}
		if p.phase != PostResolve || p.registry.Search == nil {
			continue
		}
		began, before := time.Now(), len(p.Proof.Steps)
		err := p.registry.Search(ctx, p)
		if p.spent("search", began); err == nil && len(p.Proof.Steps) != before {
			err = p.settle(ctx)
		}
		if err != nil {
			return err
		}
	}
	if p.phase == planned {
		return p.Graph.checkComplete()
	}
	return nil
}

// settle applies the current phase's rules, but for choices, until none matches. It does not end the phase.
func (p *Planner) settle(ctx context.Context) error {
	if p.phase == Resolve {
		defer p.spent(resolving.Name, time.Now())
		_, err := p.try(resolving, Match{})
		return err
	}
	// No sound set of rules comes near this, and one that goes round in circles gets there soon.
	most := len(p.Proof.Steps) + 1000 + 100*int(p.Graph.last)
	for applied := -1; applied < len(p.Proof.Steps); {
		applied = len(p.Proof.Steps)
		for _, rule := range p.registry.Rules {
			if rule.Phase != p.phase || rule.Choice {
				continue
			}
			if err := p.applyEverywhere(ctx, rule, most); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Planner) applyEverywhere(ctx context.Context, rule Rule, most int) error {
	defer p.spent(rule.Name, time.Now())
	for m := range rule.Matches(&p.Graph) {
		if ctx.Err() != nil {
			break
		}
		fired, err := p.try(rule, m)
		if err != nil {
			return err
		}
		if fired && len(p.Proof.Steps) > most {
			return fmt.Errorf("the phase %s does not end: the rule %q keeps matching", p.phase, rule.Name)
		}
	}
	return context.Cause(ctx)
}

func (p *Planner) spent(rule string, began time.Time) {
	at := slices.IndexFunc(p.Times, func(t Timing) bool { return t.Rule == rule })
	if at < 0 {
		at, p.Times = len(p.Times), append(p.Times, Timing{Phase: p.phase, Rule: rule})
	}
	p.Times[at].Duration += time.Since(began)
}

func (p *Planner) try(rule Rule, m Match) (fired bool, err error) {
	next := p.Graph
	if fired, err = rule.applyTo(&next, m); err != nil && len(m.Elements) > 0 {
		err = At(m.Elements[0].Place, err)
	}
	if err != nil || !fired || rule.Kind == Asserts {
		return false, err
	}
	step := ProofStep{Rule: rule.Name, At: IDs(m.Elements), With: m.With, Hash: next.Hash(), Equivalence: rule.Equivalence}
	p.Graph, p.Proof.Steps = next, append(p.Proof.Steps, step)
	return true, nil
}

// ErrNoMatch is what [Planner.Apply] wraps if a rule does not apply where it was asked to.
var ErrNoMatch = errors.New("does not apply")

// Apply applies a step's rule at its elements, as a search or a replay does, and records it with its facts. At may give
// the first element alone. If the step has a Hash it is replayed, and all that it says must be so.
//
// A rule of a later phase ends those before it, which is an error if one of their required rules still matches.
// After an error the planner is as it was.
func (p *Planner) Apply(step ProofStep) (err error) {
	rule, known := p.registry.Rule(step.Rule)
	switch {
	case !known:
		return fmt.Errorf("the registry %q has no rule %q", p.registry.Name, step.Rule)
	case rule.Phase < p.phase:
		return fmt.Errorf("the rule %q belongs to the phase %s, which has ended", rule.Name, rule.Phase)
	}
	next := *p
	if err := next.skipTo(rule.Phase); err != nil {
		return err
	}
	fired := false
	if m, matches := rule.matchAt(&next.Graph, step); matches {
		if fired, err = next.try(rule, m); err != nil {
			return err
		}
	}
	if !fired {
		return fmt.Errorf("the rule %q %w at %v", rule.Name, ErrNoMatch, step.At)
	}
	made := &next.Proof.Steps[len(next.Proof.Steps)-1]
	if made.Facts = step.Facts; step.Hash != "" {
		if err := made.check(step); err != nil {
			return err
		}
	}
	if rule.Phase == Resolve {
		next.phase++
	}
	*p = next
	return nil
}

// Finish ends all phases without applying a rule. It is an error if the plan is not complete.
func (p *Planner) Finish() error {
	if err := p.skipTo(planned); err != nil {
		return err
	}
	return p.Graph.checkComplete()
}

// skipTo ends phases in which no required rule is left to apply, and no assert fails.
func (p *Planner) skipTo(phase Phase) error {
	for ; p.phase < phase; p.phase++ {
		if p.phase == Resolve {
			return errors.New("the plan is not complete: its fields have not been resolved")
		}
		for _, rule := range p.registry.Rules {
			if rule.Phase != p.phase || rule.Optional || rule.Choice {
				continue
			}
			for m := range rule.Matches(&p.Graph) {
				if fired, err := p.fork().try(rule, m); err != nil {
					return err
				} else if fired {
					return fmt.Errorf("the plan is not complete: the rule %q has yet to be applied", rule.Name)
				}
			}
		}
	}
	return nil
}
