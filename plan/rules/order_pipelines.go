package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// OrderPipelines cuts each node into a pipeline for each input and for each element that accumulates records,
// in an order in which they can run one after another.
//
// A join streams its left side only once its right side is complete. Where that cannot be, because both come from one
// stream, the join is deferred: it stores its left side, and its own pipeline joins it. So a branch that splits and
// rejoins reads its source once, and nothing ever waits.
var OrderPipelines = plan.Partitioner("order-pipelines", plan.PartitionPipelines, func(g *plan.Graph) []plan.Step {
	steps := g.CloneSteps()
	if len(steps) == 0 || len(steps[0].Nodes) == 0 || steps[0].Nodes[0].Pipelines != nil {
		return nil
	}
	for _, step := range steps {
		for i := range step.Nodes {
			node := &step.Nodes[i]
			for s := newSchedule(g, node); len(s.ready) > 0; {
				node.Pipelines = append(node.Pipelines, s.next())
			}
		}
	}
	return steps
})

// stream is a pipeline that has yet to be given its turn.
type stream struct {
	plan.Pipeline
	// feeds are the accumulating elements that it reaches. Of the joins, it probes some and builds others.
	feeds, probes, builds []plan.ID
}

type schedule struct {
	streams map[plan.ID]*stream
	ready   []*stream
	// unfed and unbuilt count the streams that have yet to reach an element, and a join's right side.
	unfed, unbuilt map[plan.ID]int
}

func newSchedule(g *plan.Graph, node *plan.Node) *schedule {
	s := &schedule{streams: map[plan.ID]*stream{}, unfed: map[plan.ID]int{}, unbuilt: map[plan.ID]int{}}
	inNode := map[plan.ID]bool{}
	var heads []plan.ID
	for _, input := range slices.Backward(node.Inputs) {
		heads = append(heads, input.From)
	}
	for _, id := range node.Elements {
		if inNode[id] = true; accumulates(g.Element(id)) {
			heads = append(heads, id)
		}
	}
	for i, head := range heads {
		from := follow(g, head, inNode)
		if s.streams[head] = from; i < len(node.Inputs) {
			s.ready = append(s.ready, from)
		} else {
			from.Once = shuffleOf(g.Input(g.Element(head))).Route == plan.Gather
		}
		for _, id := range from.feeds {
			s.unfed[id]++
		}
		for _, id := range from.builds {
			s.unbuilt[id]++
		}
	}
	return s
}

func accumulates(e *plan.Element) bool {
	switch e.Operator.(type) {
	case plan.Aggregate, plan.Sort, plan.Join:
		return true
	}
	return false
}

func follow(g *plan.Graph, head plan.ID, inNode map[plan.ID]bool) *stream {
	s := &stream{Pipeline: plan.Pipeline{Head: head}}
	reached, passed := map[plan.ID]bool{}, map[plan.ID]bool{}
	var visit func(from plan.ID)
	visit = func(from plan.ID) {
		for _, id := range g.Consumers(from) {
			if !inNode[id] {
				continue
			}
			e := g.Element(id)
			_, isJoin := e.Operator.(plan.Join)
			if isJoin && e.Inputs[1] == from {
				s.builds = append(s.builds, id)
			}
			if streams := !accumulates(e) && !e.EndsNode() || isJoin && e.Inputs[0] == from; streams && !passed[id] {
				if passed[id] = true; isJoin {
					s.probes = append(s.probes, id)
				}
				visit(id)
			}
			if !reached[id] {
				if reached[id], s.Elements = true, append(s.Elements, id); accumulates(e) {
					s.feeds = append(s.feeds, id)
				}
			}
		}
	}
	visit(head)
	slices.Reverse(s.Elements)
	return s
}

func (s *schedule) isUnbuilt(join plan.ID) bool { return s.unbuilt[join] > 0 }

// choose prefers the stream that became ready last, so that what has been accumulated is soon freed. If each would have
// to be stored at a join, it prefers one that completes a table for another.
func (s *schedule) choose() (at int) {
	for at, ready := range slices.Backward(s.ready) {
		if !slices.ContainsFunc(ready.probes, s.isUnbuilt) {
			return at
		}
	}
	return max(0, slices.IndexFunc(s.ready, func(ready *stream) bool {
		return slices.ContainsFunc(ready.builds, func(join plan.ID) bool { return s.unbuilt[join] == 1 && !slices.Contains(ready.probes, join) })
	}))
}

func (s *schedule) next() plan.Pipeline {
	at := s.choose()
	chosen := s.ready[at]
	s.ready = slices.Delete(s.ready, at, at+1)
	for _, id := range chosen.probes {
		if s.isUnbuilt(id) {
			chosen.Deferred = append(chosen.Deferred, id)
		}
	}
	for _, id := range chosen.builds {
		s.unbuilt[id]--
	}
	for _, id := range chosen.feeds {
		if s.unfed[id]--; s.unfed[id] == 0 {
			s.ready = append(s.ready, s.streams[id])
		}
	}
	return chosen.Pipeline
}
