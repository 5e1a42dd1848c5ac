package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/internal/joins"
	"github.com/weir/weir/plan/proof"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/tuple"
)

// protocolVersion changes with the messages below, and with the costs.
const protocolVersion = 1

const largestMessage = 4 << 20

// request asks a planner for the best order within a part.
type request struct {
	Version int      `json:"version"`
	Problem *problem `json:"problem"`
	// Proved is the heuristic plan's order.
	Proved string `json:"proved"`
	// Part is an index among those that are carved for so many Planners.
	Part     int `json:"part"`
	Planners int `json:"planners"`
	Budget   int `json:"budget"`
}

func (r *request) part() part { return r.Problem.links().carve(r.Planners)[r.Part] }

// answer is a plan with its proof, which starts from the request's stub.
type answer struct {
	Version  int             `json:"version"`
	Order    string          `json:"order"`
	Cost     float64         `json:"cost"`
	Steps    int             `json:"steps"`
	Finished bool            `json:"finished"`
	Proof    *proof.Document `json:"proof"`
}

// Serve is a planner of a [Grid]. It reads one request to its end, and writes the answer.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var r request
	content, err := io.ReadAll(io.LimitReader(in, largestMessage))
	if err == nil {
		err = json.Unmarshal(content, &r)
	}
	if r.Version != protocolVersion {
		return fmt.Errorf("this planner takes requests of version %d: start it by --planners, from the same release of weir", protocolVersion)
	}
	var proved *joins.Tree
	if err == nil {
		proved, err = r.validate()
	}
	if err != nil {
		return fmt.Errorf("the request is damaged: %w", err)
	}
	found := explore(ctx, r.Problem, proved, r.part(), r.Budget)
	a, err := r.answer(ctx, proved, found)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(a)
}

func (r *request) validate() (proved *joins.Tree, err error) {
	p := r.Problem
	if p == nil || len(p.Tables) < 2 {
		return nil, errors.New("it has no joins")
	}
	figures := slices.Clone(p.KeyWidths)
	for _, t := range p.Tables {
		if figures = append(append(figures, t.Records-1, t.Width), t.Domains...); len(t.Domains) != len(p.KeyWidths) {
			return nil, errors.New("a table has the wrong number of keys")
		}
	}
	for _, s := range p.Shares {
		figures = append(figures, s.Share-math.SmallestNonzeroFloat64)
	}
	if slices.Min(figures) < 0 || slices.Max(figures) > mostRecords {
		return nil, errors.New("a figure is out of range")
	}
	if proved, err = joins.Parse(r.Proved, len(p.Tables)); err != nil {
		return nil, err
	}
	linked := p.links()
	for join := range proved.Joins() {
		if linked.of(join.Left.Tables)&join.Right.Tables == 0 {
			return nil, errors.New("a join has no key")
		}
	}
	if r.Planners > MostPlanners || r.Part < 0 || r.Part >= len(linked.carve(r.Planners)) {
		return nil, errors.New("its part is not one that these tables have")
	}
	if proved.String() != inOrder(proved, new(0)).String() {
		return nil, errors.New("its tables are not numbered from left to right")
	}
	return proved, nil
}

// inOrder returns a tree of the same shape whose tables count up from next.
func inOrder(t *joins.Tree, next *int) *joins.Tree {
	if t.Left != nil {
		return joins.Join(inOrder(t.Left, next), inOrder(t.Right, next))
	}
	*next++
	return joins.Leaf(*next - 1)
}

var stubRegistry = plan.Registry{Name: "grid", Rules: []plan.Rule{rules.ReorderJoins, rules.OneStep, rules.OneNode, rules.OrderPipelines}}

// stub returns a flow with the problem's joins in the proved order, and its last join. Its tables are sources that have
// only keys, which stand for whatever the real flow does to get them.
func (r *request) stub(proved *joins.Tree) (g plan.Graph, last plan.ID) {
	keysOf := func(a, b joins.Set) (fields tuple.Fields) {
		for k := range r.Problem.KeyWidths {
			has := func(table int) bool { return r.Problem.Tables[table].Domains[k] > 0 }
			if slices.ContainsFunc(slices.Collect(a.All()), has) && slices.ContainsFunc(slices.Collect(b.All()), has) {
				fields = append(fields, tuple.Field{Name: fmt.Sprint("key", k+1), Type: tuple.Int})
			}
		}
		return fields
	}
	var add func(t *joins.Tree) plan.ID
	add = func(t *joins.Tree) plan.ID {
		if t.Left == nil {
			return g.Add(&plan.Element{Pipe: "table" + t.String()}, plan.Source{Fields: keysOf(t.Tables, t.Tables)})
		}
		join := plan.Join{Kind: plan.Inner, Strategy: plan.Auto, By: keysOf(t.Left.Tables, t.Right.Tables).Names()}
		return g.Add(&plan.Element{Pipe: "block"}, join, add(t.Left), add(t.Right))
	}
	last = add(proved)
	g.Add(&plan.Element{Pipe: "block"}, plan.Sink{}, last)
	return g, last
}

func (r *request) answer(ctx context.Context, proved *joins.Tree, found outcome) (*answer, error) {
	start, last := r.stub(proved)
	p := plan.NewPlanner(start, stubRegistry)
	if err := p.RunThrough(ctx, plan.Resolve); err != nil {
		return nil, err
	}
	order := found.order.String()
	if err := p.Apply(plan.ProofStep{Rule: rules.ReorderJoins.Name, At: []plan.ID{last}, With: order}); err != nil {
		return nil, err
	}
	if err := p.RunThrough(ctx, plan.PostPipelines); err != nil {
		return nil, err
	}
	return &answer{
		Version: protocolVersion, Order: order, Cost: r.Problem.cost(found.order), Steps: found.steps, Finished: found.finished, Proof: proof.Of(&p.Plan),
	}, nil
}

// check accepts an answer whose proof leads to its order, which lies within the part and costs what it claims.
func (r *request) check(ctx context.Context, content []byte) (outcome, error) {
	var a answer
	if err := json.Unmarshal(content, &a); err != nil || a.Version != protocolVersion || a.Proof == nil {
		return outcome{}, fmt.Errorf("its output is not an answer of version %d: %.80q", protocolVersion, content)
	}
	proved, err := joins.Parse(r.Proved, len(r.Problem.Tables))
	if err != nil {
		return outcome{}, err
	}
	// A complete plan takes "resolve" and each partitioner once, which leaves just one step that reorders.
	start, last := r.stub(proved)
	if steps := a.Proof.Steps; len(steps) != 1+len(stubRegistry.Rules) || !slices.Equal(steps[1].At, []plan.ID{last}) || steps[1].With != a.Order {
		return outcome{}, errors.New("its proof is not one of its plan")
	}
	if _, err := proof.Verify(ctx, a.Proof, start, plan.RegistrySet{Registries: []plan.Registry{stubRegistry}}); err != nil {
		return outcome{}, fmt.Errorf("its proof is false: %w", err)
	}
	order, err := joins.Parse(a.Order, len(r.Problem.Tables))
	if err != nil {
		return outcome{}, err
	}
	// Processors differ in the last digits.
	switch cost := r.Problem.cost(order); {
	case !r.part().has(order):
		return outcome{}, errors.New("its plan lies outside its part")
	case math.Abs(cost-a.Cost) > cost*1e-9:
		return outcome{}, fmt.Errorf("its plan costs %g, not %g", cost, a.Cost)
	case cost > r.Problem.cost(explore(ctx, r.Problem, proved, r.part(), 0).order)*(1+1e-9):
		return outcome{}, errors.New("its plan is dearer than one that takes no search")
	}
	return outcome{order: order, steps: min(max(a.Steps, 0), r.Budget), finished: a.Finished}, nil
}
