// Package clustertest has an engine that runs tasks in this process, and treats them as badly as a cluster may.
package clustertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/engine"
)

// Engine opens sessions whose tasks run one after another, but for those that are speculated.
type Engine struct {
	// Rebuild is called once for each recipe of a session.
	Rebuild cluster.Rebuild
	// MapReduce refuses the jobs that Hadoop could not run.
	MapReduce bool
	// Unreliable kills attempts, runs two at once, and runs a task again after some have had its blocks.
	Unreliable bool
	Seed       uint64
	// Cramped gives tasks so little memory that they spill all that they can.
	Cramped bool
	// OnJob, if set, sees each job before it runs. Its error fails the job.
	OnJob func(engine.Job) error
}

// Open is an [engine.Open].
func (e Engine) Open(context.Context, engine.Settings) (engine.Session, error) {
	return &session{Engine: e, flows: map[string]*cluster.Flow{}}, nil
}

type session struct {
	Engine
	jobs  atomic.Uint64
	mutex sync.Mutex
	flows map[string]*cluster.Flow
}

func (*session) Slots() int   { return 2 }
func (*session) Close() error { return nil }

func (s *session) rebuild(ctx context.Context, recipe []byte) (_ *cluster.Flow, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.flows[string(recipe)] == nil {
		s.flows[string(recipe)], err = s.Rebuild(ctx, recipe)
	}
	return s.flows[string(recipe)], err
}

func (s *session) check(job engine.Job) error {
	for _, e := range job.Edges {
		sends := slices.ContainsFunc(job.Edges, func(other engine.Edge) bool { return other.From == e.To })
		if s.MapReduce && (e.Broadcast || sends || len(job.Stages[e.To].Splits) > 0) {
			return fmt.Errorf("MapReduce cannot run stage %d of %q", e.To, job.Name)
		}
	}
	if s.OnJob != nil {
		return cmp.Or(job.Check(), s.OnJob(job))
	}
	return job.Check()
}

func (s *session) Run(ctx context.Context, job engine.Job) (engine.Reports, error) {
	number := s.jobs.Add(1)
	if err := s.check(job); err != nil {
		return nil, err
	}
	job.OnStart(fmt.Sprint("in-process-", number), "")
	r := &run{session: s, job: job, random: rand.New(rand.NewPCG(s.Seed, number)), chosen: make([][]*attempt, len(job.Stages))}
	for stage := range job.Stages {
		for index := range job.Stages[stage].Tasks() {
			chosen, err := r.task(ctx, stage, index)
			if r.chosen[stage] = append(r.chosen[stage], chosen); err == nil && stage > 0 && r.happens(4) {
				err = r.loseOutput(ctx, r.random.IntN(stage))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	var result engine.Reports
	for _, attempts := range r.chosen {
		var reports [][]byte
		for _, a := range attempts {
			reports = append(reports, a.report)
		}
		result = append(result, reports)
	}
	return result, nil
}

type run struct {
	*session
	job      engine.Job
	random   *rand.Rand
	attempts int
	chosen   [][]*attempt
}

func (r *run) happens(oneIn int) bool { return r.Unreliable && r.random.IntN(oneIn) == 0 }

func (r *run) loseOutput(ctx context.Context, stage int) (err error) {
	index := r.random.IntN(len(r.chosen[stage]))
	r.chosen[stage][index], err = r.task(ctx, stage, index)
	return err
}

func (r *run) task(ctx context.Context, stage, index int) (*attempt, error) {
	if r.happens(5) {
		doomed := r.newAttempt(stage, index)
		doomed.patience = r.random.IntN(4)
		doomed.run(ctx)
	}
	rivals := []*attempt{r.newAttempt(stage, index)}
	if r.happens(5) {
		rivals = append(rivals, r.newAttempt(stage, index))
	}
	var running sync.WaitGroup
	for _, a := range rivals {
		running.Go(func() { a.run(ctx) })
	}
	running.Wait()
	winner := rivals[r.random.IntN(len(rivals))]
	if winner.err == nil && r.job.OnReport != nil {
		r.job.OnReport(stage, index, winner.report)
	}
	return winner, winner.err
}

// attempt is also its own [cluster.Link].
type attempt struct {
	of   *run
	task *engine.Task
	in   []engine.Block
	out  []written
	// patience is how many blocks it reads or writes before it is killed. It is negative for one that never is.
	patience int
	report   []byte
	err      error
}

type written struct {
	edge, partition int
	data            []byte
}

func (r *run) newAttempt(stage, index int) *attempt {
	r.attempts++
	a := &attempt{of: r, patience: -1, task: &engine.Task{
		Stage: stage, Index: index, Attempt: fmt.Sprint("a", r.attempts), Memory: 2 << 30, Cores: 1, Payload: r.job.Payload,
	}}
	if r.Cramped {
		a.task.Memory = 0
	}
	if at := index - r.job.Stages[stage].Partitions; at >= 0 {
		a.task.Split = r.job.Stages[stage].Splits[at].Data
	}
	for number, edge := range r.job.Edges {
		for producer := 0; edge.To == stage && producer < len(r.chosen[edge.From]); producer++ {
			for _, block := range r.chosen[edge.From][producer].out {
				if block.edge == number && (edge.Broadcast || block.partition == index) {
					a.in = append(a.in, engine.Block{Edge: number, Producer: producer, Data: block.data})
				}
			}
		}
	}
	return a
}

func (a *attempt) run(ctx context.Context) {
	a.report, a.err = cluster.Work(ctx, a.task, a, a.of.rebuild)
	if _, isFailure := errors.AsType[*engine.Failure](a.err); a.err != nil && !isFailure {
		a.err = &engine.Failure{Message: a.err.Error()}
	}
}

func (a *attempt) spend() error {
	if a.patience == 0 {
		return errors.New("the attempt was killed")
	}
	a.patience--
	return nil
}

func (a *attempt) Read(buffer []byte) (engine.Block, error) {
	if err := a.spend(); err != nil || len(a.in) == 0 {
		return engine.Block{}, cmp.Or(err, io.EOF)
	}
	block := a.in[0]
	a.in, block.Data = a.in[1:], append(buffer[:0], block.Data...)
	return block, nil
}

func (a *attempt) Write(edge, partition int, data []byte) error {
	if e := a.of.job.Edges[edge]; e.From != a.task.Stage || !e.Broadcast && partition >= a.of.job.Stages[e.To].Partitions {
		return fmt.Errorf("stage %d cannot write to partition %d of edge %d", a.task.Stage, partition, edge)
	}
	a.out = append(a.out, written{edge, partition, slices.Clone(data)})
	return a.spend()
}

func (*attempt) Status(float64, map[string]int64) {}
