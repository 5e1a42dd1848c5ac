// Package search chooses the order, sides and strategy of joins by their cost. It changes a plan only by applying rules,
// so wrong statistics can make a plan slow, but not wrong. docs/optimizer.md describes it.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/internal/joins"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/tap"
)

// DefaultBudget is enough to try every order of 14 tables, however they are linked.
const DefaultBudget = 4_000_000

// Options say how hard to search, and where. The zero value is the default.
type Options struct {
	// Budget is the most steps for one block of joins, or for one part of it on a grid. A step costs one way to make a
	// join from two smaller ones. The default is DefaultBudget.
	Budget int
	// Grid, if it has planners, does the search in other processes.
	Grid Grid
}

// With returns a [plan.Registry]'s Search, for sources that are given by name. It leaves a join as it is written if
// nothing is known of one of its sources.
func (o Options) With(sources map[string]tap.Sampler) func(context.Context, *plan.Planner) error {
	o.Budget = cmp.Or(o.Budget, DefaultBudget)
	return func(ctx context.Context, p *plan.Planner) error {
		s := &searcher{Options: o, Planner: p, ctx: ctx}
		s.platform = platform{Shuffles: s.has(rules.ShuffleJoin), Broadcasts: s.has(rules.BroadcastHashJoin)}
		open := s.openJoins()
		if open == nil {
			return nil
		}
		s.estimates = &estimator{g: &p.Graph, samples: sample(ctx, &p.Graph, open, sources), known: map[plan.ID]*estimate{}}
		if err := s.orderJoins(open); err != nil {
			return err
		}
		return cmp.Or(s.chooseStrategies(), context.Cause(ctx))
	}
}

type searcher struct {
	Options
	*plan.Planner
	ctx       context.Context
	platform  platform
	estimates *estimator
}

func (s *searcher) has(rule plan.Rule) bool {
	_, has := s.Registry().Rule(rule.Name)
	return has
}

// openJoins lists the joins that were written without a strategy, from the sinks up. Those that rules made of groupings
// are left out: their sides are the right way round, and a flow without joins should not wait for statistics.
func (s *searcher) openJoins() (open []*plan.Element) {
	for _, e := range slices.Backward(s.Graph.Sorted()) {
		if written := s.Start.Element(e.ID); written != nil {
			if join, _ := written.Operator.(plan.Join); join.Strategy == plan.Auto {
				open = append(open, e)
			}
		}
	}
	return open
}

// sample asks the sources above some elements, side by side. If one fails, the run will say why.
func sample(ctx context.Context, g *plan.Graph, below []*plan.Element, sources map[string]tap.Sampler) map[plan.ID]*tap.Sample {
	const mostAtOnce = 8
	samples, seen := map[plan.ID]*tap.Sample{}, map[plan.ID]bool{}
	var mutex sync.Mutex
	var asking errgroup.Group
	asking.SetLimit(mostAtOnce)
	for pending := slices.Clone(below); len(pending) > 0; pending = pending[1:] {
		e := pending[0]
		for _, id := range e.Inputs {
			if !seen[id] {
				seen[id], pending = true, append(pending, g.Element(id))
			}
		}
		if source := sources[e.Pipe]; len(e.Inputs) == 0 && source != nil {
			asking.Go(func() error {
				sampled, err := source.Sample(ctx, e.Used)
				mutex.Lock()
				defer mutex.Unlock()
				if err == nil {
					samples[e.ID] = sampled
				}
				return nil
			})
		}
	}
	_ = asking.Wait()
	return samples
}

func (s *searcher) orderJoins(open []*plan.Element) error {
	done := map[plan.ID]bool{}
	for _, e := range open {
		if done[e.ID] {
			continue
		}
		e = s.Graph.Element(e.ID)
		var block *joins.Block
		if joins.IsMovable(e) && s.has(rules.ReorderJoins) {
			block = joins.BlockAt(&s.Graph, e)
		}
		var tables []*estimate
		if block != nil && len(block.Tables) > 2 {
			tables = s.estimates.ofAll(plan.IDs(block.Tables))
		}
		if tables == nil {
			if err := s.chooseSides(e); err != nil {
				return err
			}
			continue
		}
		for _, join := range block.Joins {
			done[join.ID] = true
		}
		if err := s.reorder(block, tables); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher) reorder(block *joins.Block, tables []*estimate) error {
	p := blockOf(block, tables)
	p.Platform = s.platform
	before := p.cost(block.Written)
	if !isWorthwhile(0, before) {
		return nil
	}
	found, parts := s.Grid.explore(s.ctx, p, block.Written, s.Budget)
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	cost := p.cost(found.order)
	if !isWorthwhile(cost, before) {
		return nil
	}
	facts := append(factsOf(p, block.Tables, block.Keys), costFacts(before, cost)...)
	facts = append(facts, plan.Fact{Name: "search steps", Value: float64(found.steps)}, plan.Fact{Name: "search parts", Value: float64(parts)})
	if !found.finished {
		facts = append(facts, plan.Fact{Name: "search stopped at its budget", Value: float64(s.Budget)})
	}
	return s.Apply(plan.ProofStep{Rule: rules.ReorderJoins.Name, At: []plan.ID{block.Joins[0].ID}, With: found.order.String(), Facts: facts})
}

// sidesOf returns a join as a problem, with the facts that it is made from. It is nil unless both sides are known.
func (s *searcher) sidesOf(e *plan.Element) (*problem, []plan.Fact) {
	sides, join := s.estimates.ofAll(e.Inputs), e.Operator.(plan.Join)
	if sides == nil {
		return nil, nil
	}
	p := pairOf(e, join, sides)
	p.Platform = s.platform
	return p, factsOf(p, []*plan.Element{s.Graph.Input(e), s.Graph.Element(e.Inputs[1])}, keysOf(join))
}

func (s *searcher) chooseSides(e *plan.Element) error {
	p, facts := s.sidesOf(e)
	if p == nil {
		return nil
	}
	join := e.Operator.(plan.Join)
	if !join.Kind.GivesPairs() {
		before, cost := p.narrowing(join.Where != nil)
		return s.choose(plan.ProofStep{Rule: rules.NarrowJoinSide.Name, At: []plan.ID{e.ID}, Facts: facts}, before, cost)
	}
	// A cluster cannot broadcast a side whose records are kept without a partner.
	costOf := func(left, right int, keepsRight bool) float64 {
		p.Platform.Broadcasts = s.platform.Broadcasts && !keepsRight
		return p.cost(joins.Join(joins.Leaf(left), joins.Leaf(right)))
	}
	before, cost := costOf(0, 1, join.Kind.KeepsRight()), costOf(1, 0, join.Kind.KeepsLeft())
	return s.choose(plan.ProofStep{Rule: rules.SwapJoinSides.Name, At: []plan.ID{e.ID}, Facts: facts}, before, cost)
}

// chooseStrategies is for clusters. One process decides when it has the right side, and knows its size.
func (s *searcher) chooseStrategies() error {
	if !s.platform.Broadcasts {
		return nil
	}
	for m := range rules.ChooseJoinStrategy.Matches(&s.Graph) {
		e := m.Elements[0]
		if p, facts := s.sidesOf(e); p != nil && !e.Operator.(plan.Join).Kind.KeepsRight() {
			shuffled, broadcast := s.platform.moving(p.size(joins.Only(0)), p.size(joins.Only(1)))
			step := plan.ProofStep{Rule: rules.ChooseJoinStrategy.Name, At: []plan.ID{e.ID}, With: string(plan.Hash), Facts: facts}
			if err := s.choose(step, shuffled, broadcast); err != nil {
				return err
			}
		}
	}
	return nil
}

// choose applies a step if it is worthwhile, and the registry has its rule, and that allows it.
func (s *searcher) choose(step plan.ProofStep, before, cost float64) error {
	if _, has := s.Registry().Rule(step.Rule); !has || !isWorthwhile(cost, before) {
		return nil
	}
	step.Facts = append(step.Facts, costFacts(before, cost)...)
	if err := s.Apply(step); !errors.Is(err, plan.ErrNoMatch) {
		return err
	}
	return nil
}

func factsOf(p *problem, tables []*plan.Element, keys [][]joins.Column) (facts []plan.Fact) {
	for i, t := range p.Tables {
		e := tables[i]
		facts = append(facts, plan.Fact{Of: e.ID, Name: "records", Value: t.Records}, plan.Fact{Of: e.ID, Name: "bytes beside the keys", Value: t.Width})
		for k, key := range keys {
			if at := slices.IndexFunc(key, func(c joins.Column) bool { return c.Table == i }); at >= 0 {
				facts = append(facts, plan.Fact{Of: e.ID, Name: fmt.Sprint("values of ", e.Fields[key[at].Field].Name), Value: t.Domains[k]})
			}
		}
	}
	return facts
}

func costFacts(before, after float64) []plan.Fact {
	return []plan.Fact{{Name: "cost before", Value: before}, {Name: "cost after", Value: after}}
}
