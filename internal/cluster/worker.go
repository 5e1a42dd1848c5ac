package cluster

import (
	"context"
	"fmt"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
)

// Flow is what a worker has rebuilt.
type Flow struct {
	// Graph is that of the driver's plan. It is nil in a survey, which may come before there is one.
	Graph *plan.Graph
	// Sources are by name, Sinks by index, and Traps by the name that they cover.
	Sources map[string]tap.Source
	Sinks   []tap.Sink
	Traps   map[string]Trap
}

// Trap is a trap as it was bound.
type Trap struct {
	Tap   tap.Sink
	Limit exec.Limit
}

// Rebuild builds the flow of a driver's recipe. It must touch no tap.
type Rebuild func(ctx context.Context, recipe []byte) (*Flow, error)

// overhead is the memory that a worker needs beside its budget and that budget's garbage.
const overhead = 32 << 20

// processMemory is what a worker with that budget needs in all.
func processMemory(budget int64) int64 { return budget + budget/2 + overhead }

// Work runs one attempt at a task, and returns its report. It uses only the fields of the task, and link for the rest.
func Work(ctx context.Context, attempt *engine.Task, link Link, rebuild Rebuild) ([]byte, error) {
	job, err := pack.Value[payload](attempt.Payload)
	var flow *Flow
	if err == nil {
		flow, err = rebuild(ctx, job.Recipe)
	}
	if err != nil {
		return nil, &engine.Failure{Message: err.Error(), Permanent: true}
	}
	if job.Survey != nil {
		return surveyPart(ctx, flow.Sources[job.Survey.Source], job.Survey.Shared, attempt.Split)
	}
	budget := max((attempt.Memory-overhead)*2/3, 1)
	if job.Memory > 0 {
		budget = min(budget, job.Memory)
	}
	t := &task{
		stepJob: job.Step, flow: flow, attempt: attempt, link: link, inbox: inbox{link: link}, budget: budget,
		id: fmt.Sprintf("%d-%s", job.Job, attempt.Attempt),
	}
	if err := t.run(ctx); err != nil {
		refusal := exec.RefusalOf(err)
		return nil, &engine.Failure{Message: err.Error(), Detail: pack.Bytes(failure{refusal, t.report.Report}), Permanent: refusal != nil}
	}
	return pack.Bytes(t.report), nil
}

func surveyPart(ctx context.Context, source tap.Source, shared, part []byte) ([]byte, error) {
	surveyor, can := source.(tap.Surveyor)
	if !can {
		return nil, fmt.Errorf("%v asked for a survey, but is no tap.Surveyor", source)
	}
	return surveyor.SurveyPart(ctx, shared, part)
}
