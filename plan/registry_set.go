package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Selection is how a RegistrySet chooses among its registries' plans.
type Selection uint8

// The ways to choose a plan.
const (
	// Compared waits for every registry and takes the best plan, so the clock has no say.
	Compared Selection = iota
	// First takes the plan that is ready first, and cancels the other registries.
	First
)

// RegistrySet is the registries that compete to plan a flow, side by side. One that does not apply withdraws with
// [ErrWithdrawn]; any other error refuses the flow.
type RegistrySet struct {
	Registries []Registry
	Select     Selection
	// Compare is negative if a is the better plan. The default is [FewestSteps]. A tie goes to the earlier registry.
	Compare func(a, b *Plan) int
	// Timeout, if not 0, limits the whole planning. The choice is then among the plans that are ready.
	Timeout time.Duration
}

// Rival is a registry whose plan was not chosen. If it has neither a plan nor a withdrawal, it was cancelled.
type Rival struct {
	Registry   string
	Plan       *Plan
	Withdrawal error
}

// FewestSteps prefers the plan with fewer steps, and then the one with fewer nodes.
func FewestSteps(a, b *Plan) int {
	return cmp.Or(cmp.Compare(len(a.Graph.Steps()), len(b.Graph.Steps())), cmp.Compare(a.Graph.NodeCount(), b.Graph.NodeCount()))
}

// Map returns the set with each registry changed.
func (s RegistrySet) Map(change func(Registry) Registry) RegistrySet {
	s.Registries = slices.Clone(s.Registries)
	for i, registry := range s.Registries {
		s.Registries[i] = change(registry)
	}
	return s
}

// With returns the set with more rules in each registry.
func (s RegistrySet) With(rules ...Rule) RegistrySet {
	return s.Map(func(r Registry) Registry { return r.With(rules...) })
}

// Registry finds a registry by name.
func (s RegistrySet) Registry(name string) (Registry, bool) {
	for _, registry := range s.Registries {
		if registry.Name == name {
			return registry, true
		}
	}
	return Registry{}, false
}

// Check finds the mistakes that do not depend on the sources' fields, by running the asserts of PreBalance.
func (s RegistrySet) Check(start Graph) error {
	if err := s.validate(); err != nil {
		return err
	}
	for _, registry := range s.Registries {
		// The asserts after a transformer may rely on it.
		if at := slices.IndexFunc(registry.Rules, func(r Rule) bool { return r.Phase == PreBalance && r.Kind != Asserts }); at >= 0 {
			registry.Rules = registry.Rules[:at]
		}
		if err := NewPlanner(start, registry).RunThrough(context.Background(), PreBalance); err != nil && !errors.Is(err, ErrWithdrawn) {
			return err
		}
	}
	return nil
}

func (s RegistrySet) validate() error {
	if len(s.Registries) == 0 {
		return errors.New("the platform has no registry to plan with")
	}
	named := map[string]bool{}
	for _, registry := range s.Registries {
		// A proof is replayed by the registry that it names.
		if named[registry.Name] {
			return fmt.Errorf("two registries have the name %q", registry.Name)
		}
		named[registry.Name] = true
		if err := registry.validate(); err != nil {
			return err
		}
	}
	return nil
}

// outcome is what one registry came to. It is empty until then.
type outcome struct {
	plan *Plan
	err  error
}

// Make plans a graph, whose sources must have their fields. It does not wait for the registries that it cancels,
// which stop when their current rule returns.
func (s RegistrySet) Make(ctx context.Context, start Graph) (*Plan, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	planning, cancel := context.WithCancel(ctx)
	defer cancel()
	var expired <-chan time.Time
	if s.Timeout != 0 {
		expired = time.After(s.Timeout)
	}
	results, ended := make([]outcome, len(s.Registries)), make(chan int, len(s.Registries))
	for i, registry := range s.Registries {
		go func() {
			results[i].plan, results[i].err = registry.plan(planning, start)
			ended <- i
		}()
	}
	outcomes := make([]outcome, len(s.Registries))
	for range s.Registries {
		select {
		case i := <-ended:
			if outcomes[i] = results[i]; s.Select == First && !errors.Is(outcomes[i].err, ErrWithdrawn) {
				return s.choose(outcomes)
			}
		case <-expired:
			if !slices.ContainsFunc(outcomes, func(o outcome) bool { return o != outcome{} && !errors.Is(o.err, ErrWithdrawn) }) {
				return nil, fmt.Errorf("no registry had a plan within the timeout of %v: %w", s.Timeout, context.DeadlineExceeded)
			}
			return s.choose(outcomes)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return s.choose(outcomes)
}

func (s RegistrySet) choose(outcomes []outcome) (*Plan, error) {
	var plans []*Plan
	withdrawals := []error{errors.New("no registry applies to this flow")}
	for i, o := range outcomes {
		switch {
		case errors.Is(o.err, ErrWithdrawn):
			withdrawals = append(withdrawals, fmt.Errorf("%q: %w", s.Registries[i].Name, o.err))
		case o.err != nil:
			return nil, o.err
		case o.plan != nil:
			plans = append(plans, o.plan)
		}
	}
	if len(plans) == 0 {
		return nil, &Error{Err: errors.Join(withdrawals...)}
	}
	if s.Compare == nil {
		s.Compare = FewestSteps
	}
	best := slices.MinFunc(plans, s.Compare)
	for i, o := range outcomes {
		if o.plan != best {
			best.Rivals = append(best.Rivals, Rival{Registry: s.Registries[i].Name, Plan: o.plan, Withdrawal: o.err})
		}
	}
	return best, nil
}
