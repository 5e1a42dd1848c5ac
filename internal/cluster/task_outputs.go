package cluster

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/weir/weir/internal/direct"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
)

// addOutputs gives a job all that the task writes to. A rehearsal writes nothing.
func (t *task) addOutputs(ctx context.Context, job *exec.Job, node plan.Node) {
	job.Task.Exits, job.Task.Sinks, job.Traps = map[plan.ID]exec.Output{}, map[int]exec.Output{}, map[string]exec.Trap{}
	staging := tap.Staging{Workers: 1, Memory: t.budget / 4 / int64(len(t.flow.Sinks))}
	for _, id := range node.Elements {
		e, to := t.flow.Graph.Element(id), outlet{Element: id}
		sink, isSink := e.Operator.(plan.Sink)
		_, isShuffle := e.Operator.(plan.Shuffle)
		_, isExported := t.Exported[to]
		switch {
		case !isSink && !e.EndsNode():
		case t.Rehearsed > 0:
			job.Task.Exits[id] = t.rehearse(e)
		case isShuffle:
			job.Task.Exits[id] = t.send(e)
		case isExported:
			staging.Fields = e.Fields
			job.Task.Sinks[sink.Index] = t.attemptAt(ctx, to, t.flow.Sinks[sink.Index], staging)
		default:
			job.Task.Exits[id] = t.spoolTo(ctx, to)
		}
	}
	staging.Fields, staging.Trap = exec.TrapFields, true
	outputs := map[outlet]exec.Output{}
	for _, name := range slices.Sorted(maps.Keys(t.flow.Traps)) {
		trap, to := t.flow.Traps[name], t.Traps[name]
		if _, isExported := t.Exported[to]; outputs[to] == nil && isExported {
			outputs[to] = t.attemptAt(ctx, to, trap.Tap, staging)
		} else if outputs[to] == nil {
			outputs[to] = t.spoolTo(ctx, to)
		}
		job.Traps[name] = exec.Trap{Output: outputs[to], Limit: trap.Limit, Where: trap.Tap.String()}
	}
}

// lazy is an output that is started for its first writer.
type lazy struct{ start func() (exec.Output, error) }

func (l *lazy) NewWriter() (tap.Writer, error) {
	output, err := l.start()
	if err != nil {
		return nil, err
	}
	return output.NewWriter()
}

func (t *task) attemptAt(ctx context.Context, to outlet, sink tap.Sink, staging tap.Staging) exec.Output {
	return &lazy{sync.OnceValues(func() (exec.Output, error) {
		portable, isPortable := sink.(tap.PortableSink)
		if !isPortable {
			return nil, fmt.Errorf("the worker's sink %s is another kind of tap than the driver's", sink)
		}
		attempt, err := portable.Attempt(ctx, t.Exported[to], staging, t.id)
		if err != nil {
			return nil, err
		}
		finished := false
		t.finishers = append(t.finishers, func() (err error) {
			finished = true
			t.report.Receipts[to], err = attempt.Finish(ctx)
			return err
		})
		t.cleanUps = append(t.cleanUps, func() error {
			if !finished {
				attempt.Abandon()
			}
			return nil
		})
		return attempt, nil
	})}
}

func (t *task) spoolTo(ctx context.Context, to outlet) exec.Output {
	return &lazy{sync.OnceValues(func() (exec.Output, error) {
		if err := checkScratch(t.Scratch); err != nil {
			return nil, err
		}
		w, err := spoolOf(t.flow.Graph, to, t.Scratch).newWriter(ctx, fmt.Sprintf("%s-%d", t.id, len(t.finishers)), spoolFileSize)
		if err != nil {
			return nil, err
		}
		t.finishers = append(t.finishers, func() (err error) {
			t.report.Spooled[to], err = w.finish()
			return err
		})
		t.cleanUps = append(t.cleanUps, func() error {
			w.abandon()
			return nil
		})
		return w, nil
	})}
}

// send returns what takes a shuffle's records along each of its edges from this stage.
func (t *task) send(shuffle *plan.Element) taking {
	var all taking
	for i, e := range t.Edges {
		if e.From != t.attempt.Stage || e.Shuffle != shuffle.ID {
			continue
		}
		if e.Carries != samples {
			all = append(all, t.newSender(i, e.Bounds).add)
			continue
		}
		s := newSampler(shuffle, t.Seed, t.Stages[e.From].Tasks, t.Stages[e.To].Partitions)
		t.finishers = append(t.finishers, func() error { return t.link.Write(i, 0, pack.Bytes(s.sample())) })
		all = append(all, s.add)
	}
	return all
}

func (t *task) newSender(number int, bounds []string) *sender {
	e := t.Edges[number]
	element, partitions := t.flow.Graph.Element(e.Shuffle), t.Stages[e.To].Partitions
	s := newSender(t.link, number, element, partitions, t.budget/4/int64(len(t.Edges)))
	switch shuffle := element.Operator.(plan.Shuffle); {
	case partitions <= 1:
	case shuffle.Route == plan.Forward, e.Carries == waiting:
		// Later senders never get earlier partitions, so a total order holds.
		s.only = t.attempt.Index * partitions / t.Stages[e.From].Tasks
	case shuffle.Route == plan.ByHash:
		keys, _ := element.Fields.FindAll(shuffle.Keys)
		s.route = (&hasher{seed: t.Seed, keys: keys}).route(partitions)
	case shuffle.Route == plan.ByRange:
		s.route = routeByRange(element, bounds)
	}
	t.finishers = append(t.finishers, s.finish)
	return s
}

// rehearse samples the records of a shuffle by range, and drops any others.
func (t *task) rehearse(e *plan.Element) taking {
	if !isByRange(e) {
		return taking{}
	}
	s := newSampler(e, t.Seed, t.Stages[0].Tasks, t.Rehearsed)
	t.finishers = append(t.finishers, func() error {
		t.report.Samples[e.ID] = s.sample()
		return nil
	})
	return taking{s.add}
}

// dealToRanges is the task of a stage between a sort's senders and its partitions. Each such task gets all of the
// senders' samples, and so finds the same bounds.
func (t *task) dealToRanges(ctx context.Context, shuffle *plan.Element) error {
	var all sample
	for from := t.receiver(shuffle, samples).edge; ; {
		block, err := t.inbox.next(from)
		if err == io.EOF {
			break
		}
		var one sample
		if err == nil {
			one, err = pack.Value[sample](block)
		}
		if err != nil {
			return err
		}
		all = append(all, one...)
	}
	out := slices.IndexFunc(t.Edges, func(e edge) bool { return e.From == t.attempt.Stage })
	s := t.newSender(out, all.bounds(t.Stages[t.Edges[out].To].Partitions))
	return direct.Read(ctx, t.receiver(shuffle, waiting), scheme.Request{BatchSize: t.BatchSize}, s.add)
}

func isByRange(e *plan.Element) bool {
	shuffle, _ := e.Operator.(plan.Shuffle)
	return shuffle.Route == plan.ByRange && shuffle.Moves()
}
