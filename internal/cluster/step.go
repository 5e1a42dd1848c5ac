package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/plan"
)

// submission is the job of a step, while it is put together.
type submission struct {
	*driver
	told  stepJob
	built engine.Job
	nodes []plan.Node
	// taskSize and partitions follow from the size of the step's input.
	taskSize   int64
	partitions int
	// senders has the stage of each element so far, and samples the results of rehearsals.
	senders map[plan.ID]int
	samples map[plan.ID]sample
}

func (d *driver) newSubmission(step int) *submission {
	config := d.plan.Configs[step]
	return &submission{
		driver: d, built: engine.Job{Name: config.Name, Properties: config.Properties}, nodes: d.plan.Graph.Steps()[step].Nodes,
		senders: map[plan.ID]int{}, samples: map[plan.ID]sample{},
		told: stepJob{
			Step: step, Inputs: map[plan.ID]taskInput{}, Exported: d.exported, Traps: d.traps, Scratch: d.scratch.Location, Seed: d.seed,
			BatchSize: d.job.BatchSize, SplitSize: d.job.SplitSize,
		},
	}
}

func (d *driver) runStep(ctx context.Context, step int) error {
	s := d.newSubmission(step)
	var volume int64
	for _, node := range s.nodes {
		for _, input := range node.Inputs {
			if !input.Accumulated {
				volume += d.volumeOf(input.From)
			}
		}
	}
	s.taskSize = taskSize(volume, d.job.SplitSize, d.slots)
	partitions, err := d.number(partitionsProperty, 1, partitionCount(divideUp(volume, s.taskSize), d.slots))
	s.partitions = int(partitions)
	for i := 0; i < len(s.nodes) && err == nil; i++ {
		err = s.addNode(ctx, i)
	}
	if err != nil {
		return err
	}
	progress := s.follow()
	reports, err := s.submit(ctx)
	progress.end(err)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, r := range reports {
		d.own.Add(r.Report)
		for to, receipt := range r.Receipts {
			d.receipts[to] = append(d.receipts[to], receipt)
		}
		for to, files := range r.Spooled {
			d.spooled[to] = append(d.spooled[to], files...)
		}
	}
	return err
}

// submit returns the reports in the order of the stages and their tasks. After a failure, there is at most the one of
// the task that failed.
func (s *submission) submit(ctx context.Context) ([]report, error) {
	encoded, failed, err := s.Session.submit(ctx, s.built, payload{Recipe: s.recipe, Step: &s.told})
	if failed != nil {
		return []report{{Report: failed.Report}}, err
	}
	var reports []report
	for _, one := range slices.Concat(encoded...) {
		r, err := pack.Value[report](one)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, err
}

func (s *submission) addNode(ctx context.Context, number int) error {
	node := s.nodes[number]
	added := engine.Stage{Name: s.nameOf(node)}
	var shuffles []*plan.Element
	// The engine hands over blocks in the order of the edges, which must be the one in which the pipelines run.
	for _, pipeline := range node.Pipelines {
		at := slices.IndexFunc(node.Inputs, func(input plan.Input) bool { return input.From == pipeline.Head })
		if at < 0 {
			continue
		}
		e := s.plan.Graph.Element(pipeline.Head)
		if shuffle, isShuffle := e.Operator.(plan.Shuffle); isShuffle {
			shuffles, added.Partitions = append(shuffles, e), max(added.Partitions, s.partitionsFor(shuffle))
			continue
		}
		described, parts, err := s.divide(ctx, node.Inputs[at], s.taskSize)
		if err != nil {
			return err
		}
		s.told.Inputs[e.ID] = described
		for _, part := range parts {
			added.Splits = append(added.Splits, splitOf(part, pack.Bytes(split{e.ID, part.Data})))
		}
	}
	if added.Tasks() == 0 {
		added.Splits = []engine.Split{{}}
	}
	edges := make([]edge, len(shuffles))
	for i, shuffle := range shuffles {
		edges[i] = edge{Shuffle: shuffle.ID, From: s.senders[shuffle.ID]}
		if isByRange(shuffle) && added.Partitions > 1 {
			if err := s.findBounds(ctx, &edges[i]); err != nil {
				return err
			}
		}
	}
	to := s.addStage(added, stage{Node: number})
	for _, e := range edges {
		e.To = to
		s.addEdge(e)
	}
	for _, id := range node.Elements {
		s.senders[id] = to
	}
	return nil
}

func (s *submission) partitionsFor(shuffle plan.Shuffle) int {
	switch shuffle.Route {
	case plan.Broadcast:
		return 0
	case plan.Gather:
		return 1
	}
	return s.partitions
}

// nameOf names a node by its first pipes.
func (s *submission) nameOf(node plan.Node) string {
	const most = 4
	var pipes []string
	for _, id := range node.Elements {
		if pipe := s.plan.Graph.Element(id).Pipe; !slices.Contains(pipes, pipe) && len(pipes) <= most {
			pipes = append(pipes, pipe)
		}
	}
	if len(pipes) > most {
		pipes[most] = "..."
	}
	return strings.Join(pipes, ", ")
}

func (s *submission) addStage(added engine.Stage, told stage) (index int) {
	told.Partitions, told.Tasks = added.Partitions, added.Tasks()
	s.built.Stages, s.told.Stages = append(s.built.Stages, added), append(s.told.Stages, told)
	return len(s.told.Stages) - 1
}

func (s *submission) addEdge(e edge) {
	broadcast := e.Carries == samples || s.plan.Graph.Element(e.Shuffle).Operator.(plan.Shuffle).Route == plan.Broadcast
	s.built.Edges, s.told.Edges = append(s.built.Edges, engine.Edge{From: e.From, To: e.To, Broadcast: broadcast}), append(s.told.Edges, e)
}

// findBounds sees to the bounds of an edge by range. A sender that reads only taps is rehearsed on some of its splits.
// One that needs a shuffle first cannot be, so its records wait in a stage of their own for the samples of all.
func (s *submission) findBounds(ctx context.Context, e *edge) error {
	if !slices.ContainsFunc(s.told.Edges, func(earlier edge) bool { return earlier.To == e.From }) {
		if _, rehearsed := s.samples[e.Shuffle]; !rehearsed {
			if err := s.rehearse(ctx, e.From); err != nil {
				return err
			}
		}
		e.Bounds = s.samples[e.Shuffle].bounds(s.partitions)
		return nil
	}
	name := "ranges of " + s.plan.Graph.Element(e.Shuffle).Pipe
	between := s.addStage(engine.Stage{Name: name, Partitions: s.partitions}, stage{Ranging: e.Shuffle})
	s.addEdge(edge{Shuffle: e.Shuffle, From: e.From, To: between, Carries: samples})
	s.addEdge(edge{Shuffle: e.Shuffle, From: e.From, To: between, Carries: waiting})
	e.From = between
	return nil
}

// rehearse runs some of a stage's tasks as a job of their own, and keeps the samples of all of its shuffles by range.
func (s *submission) rehearse(ctx context.Context, sender int) error {
	r := s.newSubmission(s.told.Step)
	r.built.Name, r.told.Rehearsed, r.told.Inputs = fmt.Sprintf("%s (sample)", r.built.Name), s.partitions, s.told.Inputs
	all := s.built.Stages[sender]
	some := engine.Stage{Name: "sample " + all.Name}
	count := min(len(all.Splits), max(2*s.slots, len(all.Splits)/20))
	for i := range count {
		some.Splits = append(some.Splits, all.Splits[(2*i+1)*len(all.Splits)/(2*count)])
	}
	r.addStage(some, s.told.Stages[sender])
	reports, err := r.submit(ctx)
	for _, one := range reports {
		for shuffle, taken := range one.Samples {
			s.samples[shuffle] = append(s.samples[shuffle], taken...)
		}
	}
	return err
}
