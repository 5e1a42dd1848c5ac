package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/usercode"
)

// Phase is a stage of planning. All of a phase's rules are applied until none matches, before the next phase starts.
type Phase uint8

// The phases, in order. Resolve has no rules: it works out fields, and which values are in use.
const (
	PreBalance Phase = iota
	Balance
	PostBalance
	PreResolve
	Resolve
	PostResolve
	PartitionSteps
	PostSteps
	PartitionNodes
	PostNodes
	PartitionPipelines
	PostPipelines
	planned // when all have ended
)

func (p Phase) String() string {
	return [...]string{
		"PreBalance", "Balance", "PostBalance", "PreResolve", "Resolve", "PostResolve", "PartitionSteps", "PostSteps",
		"PartitionNodes", "PostNodes", "PartitionPipelines", "PostPipelines", "the end",
	}[min(p, planned)]
}

// Kind says what a rule may do.
type Kind uint8

// The kinds of rule.
const (
	Transforms Kind = iota // rewrites or annotates elements
	Asserts                // refuses a flow, or withdraws its registry
	Partitions             // cuts or recuts the graph into steps, nodes or pipelines
)

func (k Kind) String() string { return [...]string{"transformer", "assert", "partitioner"}[k] }

// Rule is one named way to check, change or cut a graph. Whether it applies depends on the graph alone.
// Make one with [Assert], [Transformer] or [Partitioner].
type Rule struct {
	Name  string
	Kind  Kind
	Phase Phase
	// Pattern is what it matches. With the zero Pattern, it is applied to the graph as a whole.
	Pattern Pattern
	// Apply changes g and returns true, or returns false to decline the match. An error refuses the flow.
	// Registries plan side by side, so it must change nothing but g.
	Apply func(g *Graph, m Match) (bool, error)
	// Optional is true for an optimization, without which the plan still runs.
	Optional bool
	// Choice is true if it is applied only where the registry's Search asks for it.
	Choice bool
	// Equivalence is the law that it relies on, if that is more than its own definition. Proofs repeat it.
	Equivalence string
}

// Assert makes a rule that refuses a flow wherever its pattern matches and check returns an error.
// Unless the error has a place already, it gets the name and place of the first element of the match.
func Assert(name string, phase Phase, pattern Pattern, check func(g *Graph, m Match) error) Rule {
	return Rule{Name: name, Kind: Asserts, Phase: phase, Pattern: pattern, Apply: func(g *Graph, m Match) (bool, error) {
		err := check(g, m)
		if _, placed := errors.AsType[*Error](err); err == nil || placed || len(m.Elements) == 0 {
			return false, err
		}
		return false, fmt.Errorf("%s: %w", m.Elements[0].Operator, err)
	}}
}

// Transformer makes a rule that rewrites what its pattern matches. The rule must not match its own result for ever.
func Transformer(name string, phase Phase, pattern Pattern, rewrite func(g *Graph, m Match) (bool, error)) Rule {
	return Rule{Name: name, Kind: Transforms, Phase: phase, Pattern: pattern, Apply: rewrite}
}

// Partitioner makes a rule that cuts the whole graph. cut returns new steps, or nil to keep those that there are,
// which it must not change: see [Graph.CloneSteps].
func Partitioner(name string, phase Phase, cut func(g *Graph) []Step) Rule {
	return Rule{Name: name, Kind: Partitions, Phase: phase, Apply: func(g *Graph, _ Match) (bool, error) {
		steps := cut(g)
		if steps != nil {
			g.setSteps(steps)
		}
		return steps != nil, nil
	}}
}

// applyTo turns a panic into an error, as a registry plans on a goroutine of its own, where no caller could recover.
func (r Rule) applyTo(g *Graph, m Match) (fired bool, err error) {
	returned := false
	defer func() {
		if !returned {
			err = fmt.Errorf("the rule %q: %w", r.Name, err)
		}
	}()
	defer usercode.Place{}.Catch(&err)
	fired, err = r.Apply(g, m)
	returned = true
	return fired, err
}

// AsOptional returns the rule marked as an optimization.
func (r Rule) AsOptional() Rule {
	r.Optional = true
	return r
}

// AsChoice returns the rule as one that a search may apply, on the strength of an equivalence such as "A ⋈ B = B ⋈ A".
func (r Rule) AsChoice(equivalence string) Rule {
	r.Optional, r.Choice, r.Equivalence = true, true, equivalence
	return r
}

// ErrWithdrawn is what a rule's error wraps to say that its registry does not apply to the flow, although others may.
var ErrWithdrawn = errors.New("the registry does not apply")

// Registry is the rules that plan for one platform, in the order in which they are tried.
type Registry struct {
	Name  string
	Rules []Rule
	// Search, if set, is called once no rule of PostResolve matches. It applies the choices that statistics favour,
	// with [Planner.Apply]. The phase's other rules then have another turn.
	Search func(ctx context.Context, p *Planner) error
}

// With returns the registry with more rules, which are tried after the others of their phases.
func (r Registry) With(rules ...Rule) Registry {
	r.Rules = slices.Concat(r.Rules, rules)
	return r
}

// Without returns the registry without the rules of those names.
func (r Registry) Without(names ...string) Registry {
	r.Rules = slices.DeleteFunc(slices.Clone(r.Rules), func(rule Rule) bool { return slices.Contains(names, rule.Name) })
	return r
}

// WithoutOptional returns the registry with only the rules that a plan cannot do without, and no search.
func (r Registry) WithoutOptional() Registry {
	return Registry{Name: r.Name, Rules: slices.DeleteFunc(slices.Clone(r.Rules), func(rule Rule) bool { return rule.Optional })}
}

// Rule finds a rule by name. Every registry has "resolve", which lets that phase be recorded as any rule is.
func (r Registry) Rule(name string) (Rule, bool) {
	if at := slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.Name == name }); at >= 0 {
		return r.Rules[at], true
	}
	return resolving, name == resolving.Name
}

var resolving = Transformer("resolve", Resolve, Pattern{}, func(g *Graph, _ Match) (bool, error) { return true, resolve(g) })

func (r Registry) validate() error {
	named := map[string]bool{resolving.Name: true}
	for _, rule := range r.Rules {
		switch {
		case rule.Name == "" || rule.Apply == nil:
			return fmt.Errorf("the registry %q has a rule without a name or a function", r.Name)
		case named[rule.Name]:
			return fmt.Errorf("the registry %q has two rules named %q", r.Name, rule.Name)
		case rule.Phase == Resolve || rule.Phase >= planned:
			return fmt.Errorf("the rule %q is in a phase that takes no rules", rule.Name)
		}
		named[rule.Name] = true
	}
	return nil
}
