package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

// task is one attempt at a task of a step.
type task struct {
	*stepJob
	flow    *Flow
	attempt *engine.Task
	// id is unique in the session.
	id     string
	link   Link
	inbox  inbox
	budget int64
	report report
	// finishers follow the last pipeline, and cleanUps run in any case.
	finishers, cleanUps []func() error
}

func (t *task) run(ctx context.Context) (err error) {
	defer func() {
		for _, cleanUp := range t.cleanUps {
			err = errors.Join(err, cleanUp())
		}
	}()
	t.report = report{Receipts: map[outlet][]byte{}, Spooled: map[outlet][]store.Info{}, Samples: map[plan.ID]sample{}}
	if stage := t.Stages[t.attempt.Stage]; stage.Ranging != 0 {
		err = t.dealToRanges(ctx, t.flow.Graph.Element(stage.Ranging))
	} else {
		err = t.runNode(ctx, t.flow.Graph.Steps()[t.Step].Nodes[stage.Node])
	}
	for i := 0; i < len(t.finishers) && err == nil; i++ {
		err = t.finishers[i]()
	}
	return err
}

func (t *task) runNode(ctx context.Context, node plan.Node) (err error) {
	job := exec.Job{
		Graph: t.flow.Graph, Workers: 1, BatchSize: t.BatchSize, SplitSize: t.SplitSize, Temp: t.attempt.Temp,
		Budget: memory.NewBudget(t.budget), Monitor: exec.NewMonitor(t.flow.Graph),
		Task: &exec.Task{Elements: map[plan.ID]bool{}, Entries: map[plan.ID]exec.Entry{}, Rehearsal: t.Rehearsed > 0},
	}
	for _, id := range node.Elements {
		job.Task.Elements[id] = true
	}
	for _, input := range node.Inputs {
		if job.Task.Entries[input.From], err = t.entry(input); err != nil {
			return err
		}
	}
	t.addOutputs(ctx, &job, node)
	run := exec.NewRun(job)
	defer run.Close()
	status := t.showStatus(job.Monitor, len(node.Pipelines))
	for _, pipeline := range node.Pipelines {
		if err == nil && (!pipeline.Once || t.attempt.Index == 0) {
			err = run.Pipeline(ctx, pipeline)
		}
		status.done.Add(1)
	}
	t.report.Report, t.report.Figures = run.Report(), t.figures(job.Monitor, node)
	status.end()
	return err
}

// figures leaves out what another task accounts for. An input that ends a node is that node's.
func (t *task) figures(monitor *exec.Monitor, node plan.Node) map[plan.ID]exec.Figures {
	figures := monitor.Figures()
	for _, pipeline := range node.Pipelines {
		if t.attempt.Index == 0 || !slices.Contains(node.Inputs, plan.Input{From: pipeline.Head, Accumulated: true}) {
			continue
		}
		for _, id := range append(slices.Clip(pipeline.Elements), pipeline.Head) {
			if _, isJoin := t.flow.Graph.Element(id).Operator.(plan.Join); !isJoin {
				f := figures[id]
				figures[id] = exec.Figures{Busy: f.Busy}
			}
		}
	}
	for id, f := range figures {
		if f.IsZero() {
			delete(figures, id)
		}
	}
	return figures
}

func (t *task) entry(input plan.Input) (exec.Entry, error) {
	e := t.flow.Graph.Element(input.From)
	if _, isShuffle := e.Operator.(plan.Shuffle); isShuffle {
		return exec.Entry{Input: t.receiver(e, routed)}, nil
	}
	described := t.Inputs[e.ID]
	parts := described.Whole
	if !input.Accumulated && len(t.attempt.Split) > 0 {
		own, err := pack.Value[split](t.attempt.Split)
		if err != nil {
			return exec.Entry{}, err
		}
		if own.Input == e.ID {
			parts = [][]byte{own.Part}
		}
	}
	entry := exec.Entry{Original: !described.Spooled, Repeated: input.Accumulated && t.attempt.Index > 0}
	if len(parts) > 0 {
		entry.Input = resumed{t, e, parts, entry.Repeated}
	}
	return entry, nil
}

func (t *task) receiver(shuffle *plan.Element, carries cargo) *receiver {
	return &receiver{inbox: &t.inbox, shuffle: shuffle, edge: slices.IndexFunc(t.Edges, func(e edge) bool {
		return e.To == t.attempt.Stage && e.Shuffle == shuffle.ID && e.Carries == carries
	})}
}

// resumed is the input that some parts of a source or a temporary tap are.
type resumed struct {
	*task
	element *plan.Element
	parts   [][]byte
	// repeated is true if another task accounts for them.
	repeated bool
}

func (r resumed) Splits(ctx context.Context, request scheme.Request) (scheme.Splits, error) {
	return &chain{count: len(r.parts), open: func(i int) (scheme.Splits, error) {
		input, err := r.open(ctx, r.parts[i])
		if err != nil {
			return nil, err
		}
		return input.Splits(ctx, request)
	}}, nil
}

func (r resumed) open(ctx context.Context, part []byte) (exec.Input, error) {
	e, described := r.element, r.Inputs[r.element.ID]
	if described.Spooled {
		files, err := pack.Value[[]store.Info](part)
		return spooled{spoolOf(r.flow.Graph, outlet{Element: e.ID}, r.Scratch), files}, errors.Join(err, checkScratch(r.Scratch))
	}
	source, isPortable := r.flow.Sources[e.Pipe].(tap.PortableSource)
	if !isPortable {
		return nil, fmt.Errorf("the worker's source %q is another kind of tap than the driver's", e.Pipe)
	}
	input, err := source.Resume(ctx, described.Shared, part)
	if err != nil {
		return nil, err
	}
	r.cleanUps = append(r.cleanUps, input.Close)
	if metered, is := input.(tap.Metered); is && !r.repeated {
		meter := metered.Meter()
		r.finishers = append(r.finishers, func() error {
			read, _ := meter()
			r.report.Bytes += read
			return nil
		})
	}
	if !slices.Equal(input.Fields(), e.Fields) {
		return nil, fmt.Errorf("the source %q has the fields %s in a worker, but %s in the driver", e.Pipe, input.Fields(), e.Fields)
	}
	return input, nil
}
