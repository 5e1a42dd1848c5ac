package plan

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
)

// Rule is one named way to check, change or cut a graph. Whether it applies depends on the graph alone.
type Rule struct {
	Name  string
	Phase Phase
	// Optional is true for an optimization, without which the plan still runs.
	Optional bool
	// Whole is true if the rule is applied to the graph as a whole, with a nil element.
	Whole bool
	// Apply changes g and returns true, if the rule matches at the element. An error refuses the flow.
	Apply func(g *Graph, at *Element) (bool, error)
}

// Registry is the rules that plan for one platform, in the order in which they are tried.
type Registry struct {
	Name  string
	Rules []Rule
}

// WithoutOptional returns the registry with only the rules that a plan cannot do without.
func (r Registry) WithoutOptional() Registry {
	required := Registry{Name: r.Name}
	for _, rule := range r.Rules {
		if !rule.Optional {
			required.Rules = append(required.Rules, rule)
		}
	}
	return required
}

// Plan is a graph that is ready to run, with how it was reached.
type Plan struct {
	Graph Graph
	Proof Proof
}

// Step is one job of a plan.
type Step struct{ Nodes []Node }

// Node is one stage of a step.
type Node struct {
	// Pipelines are in an order in which they can run one after another.
	Pipelines []Pipeline
}

// Pipeline is what one stream of records passes through without stopping.
type Pipeline struct {
	// Head is a source, or an element that gives what it has accumulated.
	Head ID
	// Elements are those that take the records.
	Elements []ID
	// Deferred are the joins among them that cannot stream yet, and so store their left side for later.
	Deferred []ID
}

// ProofVersion is the version of the format of a Proof.
const ProofVersion = 1

// Proof lists the rule applications that lead from a flow's graph to its plan.
type Proof struct {
	Version  int         `json:"version"`
	Registry string      `json:"registry"`
	Start    string      `json:"start"`
	Steps    []ProofStep `json:"steps"`
}

// ProofStep is one application of a rule, with the hash of the graph after it.
type ProofStep struct {
	Rule string `json:"rule"`
	At   ID     `json:"at,omitempty"`
	Hash string `json:"hash"`
}

// resolving lets the Resolve phase be recorded as any rule is.
var resolving = Rule{Name: "resolve", Phase: Resolve, Whole: true, Apply: func(g *Graph, _ *Element) (bool, error) { return true, resolve(g) }}

// Make plans a graph, whose sources must have their fields.
func Make(start Graph, registry Registry) (*Plan, error) {
	p := &Plan{Graph: start, Proof: Proof{Version: ProofVersion, Registry: registry.Name, Start: start.Hash()}}
	for phase := PreBalance; phase <= PostPipelines; phase++ {
		if err := p.runPhase(phase, registry); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Check runs the phases before Resolve, which find the mistakes that do not depend on the sources' fields.
func Check(start Graph, registry Registry) error {
	p := &Plan{Graph: start}
	for phase := PreBalance; phase < PreResolve; phase++ {
		if err := p.runPhase(phase, registry); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) runPhase(phase Phase, registry Registry) error {
	if phase == Resolve {
		return p.apply(resolving, nil)
	}
	for applied := -1; applied < len(p.Proof.Steps); {
		applied = len(p.Proof.Steps)
		for _, rule := range registry.Rules {
			if rule.Phase != phase {
				continue
			}
			if err := p.applyEverywhere(rule); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) applyEverywhere(rule Rule) error {
	if rule.Whole {
		return p.apply(rule, nil)
	}
	for e := range p.Graph.All() {
		if err := p.apply(rule, e); err != nil {
			return At(e.Place, err)
		}
	}
	return nil
}

func (p *Plan) apply(rule Rule, at *Element) error {
	next := p.Graph
	matched, err := rule.Apply(&next, at)
	if !matched || err != nil {
		return err
	}
	step := ProofStep{Rule: rule.Name, Hash: next.Hash()}
	if at != nil {
		step.At = at.ID
	}
	p.Graph, p.Proof.Steps = next, append(p.Proof.Steps, step)
	return nil
}
