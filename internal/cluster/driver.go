package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/direct"
	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// driver runs one plan.
type driver struct {
	*Session
	plan   *plan.Plan
	flow   *Flow
	job    exec.Job
	recipe []byte
	slots  int
	seed   uint64
	// own counts the work of all tasks, and does what only this process can.
	own     *exec.Run
	scratch *scratch

	outputs  map[outlet]tap.Output
	traps    map[string]outlet
	exported map[outlet][]byte
	// volumes has the sources that tasks read themselves.
	volumes map[plan.ID]int64

	mutex    sync.Mutex
	receipts map[outlet][][]byte
	spooled  map[outlet][]store.Info
}

// Run runs a job whose outputs are staged, and leaves them ready to be committed. Workers rebuild the flow from the
// recipe. The counts are valid after a failure too.
func (s *Session) Run(ctx context.Context, planned *plan.Plan, flow *Flow, job exec.Job, recipe []byte) (exec.Counts, error) {
	d := &driver{
		Session: s, plan: planned, flow: flow, job: job, recipe: recipe, seed: rand.Uint64(),
		outputs: map[outlet]tap.Output{}, traps: map[string]outlet{}, exported: map[outlet][]byte{}, volumes: map[plan.ID]int64{},
		receipts: map[outlet][][]byte{}, spooled: map[outlet][]store.Info{},
	}
	job.Workers, job.Monitor, job.Task = 1, nil, &exec.Task{Sinks: map[int]exec.Output{}}
	for i, output := range job.Outputs {
		job.Task.Sinks[i] = output
	}
	d.own = exec.NewRun(job)
	defer d.own.Close()
	err := d.run(ctx)
	return d.own.Counts(), err
}

func (d *driver) run(ctx context.Context) (err error) {
	cluster, err := d.connect(ctx)
	if err != nil {
		return err
	}
	d.slots = cluster.Slots()
	order := d.findOutputs()
	outputs := make([]tap.Output, len(order))
	for i, to := range order {
		outputs[i] = d.outputs[to]
	}
	var shared string
	if sharer, shares := cluster.(engine.Sharer); shares {
		shared = sharer.SharedFolder()
	}
	if d.scratch, err = openScratch(ctx, d.Properties[scratchProperty], shared, d.job.Temp, outputs); err != nil {
		return err
	}
	defer func() {
		// A losing attempt may still be writing there. What it leaves is no reason to fail, and the next run removes it.
		_ = d.scratch.remove(ctx)
	}()
	for _, to := range order {
		if err := d.export(ctx, to); err != nil {
			return err
		}
	}
	if err := d.prepareSources(ctx); err != nil {
		return err
	}
	if err := d.runSteps(ctx); err != nil {
		return err
	}
	return d.collect(ctx, order)
}

// findOutputs returns the outlets of the sinks, and then of the traps.
func (d *driver) findOutputs() (order []outlet) {
	for e := range d.plan.Graph.All() {
		if sink, isSink := e.Operator.(plan.Sink); isSink {
			order, d.outputs[outlet{Element: e.ID}] = append(order, outlet{Element: e.ID}), d.job.Outputs[sink.Index]
		}
	}
	shared := map[exec.Output]outlet{}
	for _, name := range slices.Sorted(maps.Keys(d.job.Traps)) {
		output := d.job.Traps[name].Output
		if _, seen := shared[output]; !seen {
			to := outlet{Trap: name}
			order, shared[output], d.outputs[to] = append(order, to), to, output.(tap.Output)
		}
		d.traps[name] = shared[output]
	}
	return order
}

func (d *driver) export(ctx context.Context, to outlet) (err error) {
	sink := d.flow.Traps[to.Trap].Tap
	if to.Element != 0 {
		sink = d.flow.Sinks[d.plan.Graph.Element(to.Element).Operator.(plan.Sink).Index]
	}
	_, sinkIsPortable := sink.(tap.PortableSink)
	if output, isPortable := d.outputs[to].(tap.PortableOutput); isPortable && sinkIsPortable {
		if d.exported[to], err = output.Export(ctx, d.scratch.Location); err != nil {
			return fmt.Errorf("cannot write %s: %w", sink, err)
		}
	}
	return nil
}

// prepareSources measures the sources that tasks can read, and stores the records of the others.
func (d *driver) prepareSources(ctx context.Context) error {
	for e := range d.plan.Graph.All() {
		if len(e.Inputs) > 0 {
			continue
		}
		_, portable := d.flow.Sources[e.Pipe].(tap.PortableSource)
		input, inputIsPortable := d.job.Inputs[e.Pipe].(tap.PortableInput)
		var volume int64
		var err error
		if portable = portable && inputIsPortable; portable {
			volume, portable, err = input.Volume(ctx)
		}
		if portable {
			d.volumes[e.ID] = volume
		} else if err == nil {
			err = d.store(ctx, e.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) store(ctx context.Context, source plan.ID) error {
	to := outlet{Element: source}
	w, err := spoolOf(&d.plan.Graph, to, d.scratch.Location).newWriter(ctx, fmt.Sprint("source-", source), cmp.Or(d.job.SplitSize, smallestTask))
	if err != nil {
		return err
	}
	defer w.abandon()
	if err := d.own.Export(ctx, source, w); err != nil {
		return err
	}
	d.spooled[to], err = w.finish()
	return err
}

// runSteps starts each step once those that write its temporary taps have ended.
func (d *driver) runSteps(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	written := map[plan.ID]chan struct{}{}
	for i, step := range d.plan.Graph.Steps() {
		var needs []chan struct{}
		for _, node := range step.Nodes {
			for _, input := range node.Inputs {
				if done, isEarlier := written[input.From]; isEarlier {
					needs = append(needs, done)
				}
			}
		}
		done := make(chan struct{})
		for _, id := range step.Elements {
			written[id] = done
		}
		group.Go(func() error {
			for _, earlier := range needs {
				select {
				case <-earlier:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			}
			end := d.job.Monitor.StartStep(i)
			err := d.runStep(ctx, i)
			if end(err); err == nil {
				close(done)
			}
			return err
		})
	}
	return group.Wait()
}

// collect brings what the chosen attempts wrote into the outputs. A sink may still find records bad, so traps come last.
func (d *driver) collect(ctx context.Context, order []outlet) error {
	for _, to := range order {
		if _, isExported := d.exported[to]; !isExported && to.Element != 0 {
			if err := d.own.Import(ctx, d.stored(to), to.Element); err != nil {
				return err
			}
		}
	}
	if err := d.own.CheckTraps(); err != nil {
		return err
	}
	for _, to := range order {
		var err error
		if _, isExported := d.exported[to]; isExported {
			err = d.outputs[to].(tap.PortableOutput).Adopt(ctx, d.receipts[to])
		} else if to.Element == 0 {
			err = d.copyTrap(ctx, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) stored(to outlet) spooled {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return spooled{spoolOf(&d.plan.Graph, to, d.scratch.Location), d.spooled[to]}
}

func (d *driver) copyTrap(ctx context.Context, to outlet) error {
	w, err := d.outputs[to].NewWriter()
	if err != nil {
		return err
	}
	err = direct.Read(ctx, d.stored(to), scheme.Request{BatchSize: d.job.BatchSize}, func(b *tuple.Batch) error { return direct.Write(ctx, w, b) })
	if err != nil {
		return fmt.Errorf("writing to the trap %s: %w", d.job.Traps[to.Trap].Where, err)
	}
	return direct.Flush(ctx, w)
}
