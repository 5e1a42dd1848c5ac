// Package enginetest has an engine for tests that needs no JVM.
package enginetest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/wire"
)

const attempts = 4

// Processes opens an engine that starts workers on this machine, a stage at a time, and keeps blocks in memory.
// Like a cluster, it retries a task that fails.
func Processes(_ context.Context, settings engine.Settings) (engine.Session, error) {
	return &processes{settings: settings}, nil
}

type processes struct {
	settings engine.Settings
	jobs     atomic.Int64
}

type written struct {
	edge, partition int
	data            []byte
}

func (*processes) Slots() int   { return 2 }
func (*processes) Close() error { return nil }

func (p *processes) Run(ctx context.Context, job engine.Job) (engine.Reports, error) {
	if err := job.Check(); err != nil {
		return nil, err
	}
	if job.OnStart != nil {
		job.OnStart(fmt.Sprint("processes-", p.jobs.Add(1)), "")
	}
	reports := make(engine.Reports, len(job.Stages))
	outcomes := make([][]outcome, len(job.Stages))
	for s, stage := range job.Stages {
		outcomes[s] = make([]outcome, stage.Tasks())
		group, running := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0) + 1)
		for index := range stage.Tasks() {
			group.Go(func() (err error) {
				for attempt := range attempts {
					outcomes[s][index], err = p.attempt(running, job, s, index, attempt, outcomes)
					if failure, is := errors.AsType[*engine.Failure](err); err == nil || is && failure.Permanent {
						break
					}
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		for index, o := range outcomes[s] {
			if reports[s] = append(reports[s], o.report); job.OnReport != nil {
				job.OnReport(s, index, o.report)
			}
		}
	}
	return reports, nil
}

type outcome struct {
	blocks []written
	report []byte
}

func (p *processes) attempt(ctx context.Context, job engine.Job, stage, index, attempt int, earlier [][]outcome) (outcome, error) {
	temp, err := os.MkdirTemp("", "weir-task-")
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(temp)
	worker := exec.CommandContext(ctx, p.settings.Worker)
	worker.Dir, worker.Env, worker.Stderr = temp, append(os.Environ(), engine.WorkerVariable+"=1"), os.Stderr
	in, inErr := worker.StdinPipe()
	out, outErr := worker.StdoutPipe()
	if err := errors.Join(inErr, outErr, worker.Start()); err != nil {
		return outcome{}, err
	}
	var split []byte
	if at := index - job.Stages[stage].Partitions; at >= 0 {
		split = job.Stages[stage].Splits[at].Data
	}
	task := wire.Body{}.Int(stage).Int(index).Text(fmt.Sprintf("s%d_t%d_a%d", stage, index, attempt)).
		Long(cmp.Or(p.settings.Memory, 512<<20)).Int(1).Text(temp).Bytes(job.Payload).Bytes(split).TextMap(p.settings.Secrets)
	go func() {
		// A worker need not read it all.
		_, _ = io.WriteString(in, wire.Greeting)
		_ = wire.Write(in, wire.Task, task, nil)
		for e, edge := range job.Edges {
			for producer := 0; edge.To == stage && producer < len(earlier[edge.From]); producer++ {
				for _, block := range earlier[edge.From][producer].blocks {
					if block.edge == e && (edge.Broadcast || block.partition == index) {
						_ = wire.Write(in, wire.Block, wire.Body{}.Int(e).Int(producer), block.data)
					}
				}
			}
		}
		_ = wire.Write(in, wire.End, nil, nil)
	}()
	o, err := collect(bufio.NewReader(out))
	out.Close()
	if exit := worker.Wait(); exit != nil && (err == nil || err == io.EOF) {
		err = fmt.Errorf("the worker ended with %w", exit)
	}
	return o, err
}

func collect(out *bufio.Reader) (o outcome, err error) {
	// The program may have printed something before it began to serve.
	if _, err = out.ReadBytes(wire.Greeting[0]); err == nil {
		err = errors.Join(out.UnreadByte(), wire.ReadGreeting(out))
	}
	for err == nil {
		var kind wire.Kind
		var fields wire.Fields
		switch kind, fields.Rest, err = wire.Read(out, nil); kind {
		case wire.Block:
			edge, partition := fields.Int(), fields.Int()
			o.blocks = append(o.blocks, written{edge, partition, fields.Rest})
		case wire.Report:
			o.report = fields.Rest
			return o, nil
		case wire.Failure:
			return o, engine.DecodeFailure(fields.Rest)
		}
	}
	return o, err
}
