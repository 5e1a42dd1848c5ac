package jvm

import (
	"errors"
	"maps"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/wire"
)

// encodeSettings writes what Settings.java reads.
func encodeSettings(s engine.Settings, folder string) wire.Body {
	return wire.Body{}.Text(s.Name).TextMap(s.Properties).Text(folder).Bytes(wire.Body{}.TextMap(s.Secrets)).Texts(s.FileSystems).Long(s.Memory)
}

// encodeJob writes what Job.java, Graph.java and Task.java read.
func encodeJob(number int, job engine.Job) wire.Body {
	graph := wire.Body{}.Bytes(job.Payload).Int(len(job.Stages))
	for _, stage := range job.Stages {
		graph = graph.Text(stage.Name).Int(stage.Partitions).Int(stage.Tasks())
	}
	graph = graph.Int(len(job.Edges))
	for _, edge := range job.Edges {
		graph = graph.Int(edge.From).Int(edge.To).Bool(edge.Broadcast)
	}
	body := wire.Body{}.Int(number).Text(job.Name).TextMap(job.Properties).Bytes(graph)
	for _, stage := range job.Stages {
		for _, split := range stage.Splits {
			body = body.Bytes(split.Data).Texts(split.Hosts).Text(split.File).Long(split.Offset).Long(split.Length)
		}
	}
	return body
}

func decodeFailed(fields *wire.Fields) error {
	message := fields.Text()
	switch {
	case fields.Err != nil:
		return fields.Err
	case len(fields.Rest) > 0:
		return engine.DecodeFailure(fields.Rest)
	}
	return errors.New(message)
}

// tally follows a job by the JVM's answers.
type tally struct {
	show     func(engine.Progress)
	progress engine.Progress
	reports  [][][]byte
	// counters are those of each task that has reported, by stage and index.
	counters map[[2]int]map[string]int64
}

func newTally(job engine.Job) *tally {
	t := &tally{show: job.Progress, progress: engine.Progress{Counters: map[string]int64{}}, counters: map[[2]int]map[string]int64{}}
	for _, stage := range job.Stages {
		t.reports = append(t.reports, make([][]byte, stage.Tasks()))
		t.progress.Tasks += stage.Tasks()
	}
	return t
}

// take reports whether the job has succeeded.
func (t *tally) take(a answer) (bool, error) {
	fields := &a.fields
	switch a.kind {
	case wire.Started:
		t.progress.ID, t.progress.URL = fields.Text(), fields.Text()
	case wire.Reported:
		if err := t.reported(fields); err != nil {
			return false, err
		}
	case wire.Done:
		if t.progress.Done < t.progress.Tasks {
			return false, errors.New("the cluster says that the job is done, but not every task has reported")
		}
		return true, nil
	case wire.Failed:
		return false, decodeFailed(fields)
	default:
		return false, wire.ErrDamaged
	}
	if fields.Err == nil && t.show != nil {
		progress := t.progress
		progress.Counters = maps.Clone(progress.Counters)
		t.show(progress)
	}
	return false, fields.Err
}

// reported lets a task that ran again replace what it told before, as its blocks replace the lost ones.
func (t *tally) reported(fields *wire.Fields) error {
	stage, index, _, counters, report := fields.Int(), fields.Int(), fields.Int(), fields.LongMap(), fields.Bytes()
	if fields.Err != nil || stage < 0 || stage >= len(t.reports) || index < 0 || index >= len(t.reports[stage]) {
		return wire.ErrDamaged
	}
	task := [2]int{stage, index}
	for name, n := range t.counters[task] {
		t.progress.Counters[name] -= n
	}
	for name, n := range counters {
		t.progress.Counters[name] += n
	}
	t.reports[stage][index], t.counters[task] = report, counters
	t.progress.Done = len(t.counters)
	return nil
}
