package jvm

import (
	"errors"
	"slices"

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
	job     engine.Job
	reports engine.Reports
}

func newTally(job engine.Job) *tally {
	t := &tally{job: job}
	for _, stage := range job.Stages {
		t.reports = append(t.reports, make([][]byte, stage.Tasks()))
	}
	return t
}

// take reports whether the job has succeeded.
func (t *tally) take(a answer) (bool, error) {
	switch fields := &a.fields; a.kind {
	case wire.Started:
		if id, url := fields.Text(), fields.Text(); fields.Err == nil && t.job.OnStart != nil {
			t.job.OnStart(id, url)
		}
		return false, fields.Err
	case wire.Reported:
		return false, t.reported(fields)
	case wire.Done:
		if slices.ContainsFunc(slices.Concat(t.reports...), func(report []byte) bool { return report == nil }) {
			return false, errors.New("the cluster says that the job is done, but not every task has reported")
		}
		return true, nil
	case wire.Failed:
		return false, decodeFailed(fields)
	}
	return false, wire.ErrDamaged
}

// reported lets a task that ran again replace what it told before, as its blocks replace the lost ones.
func (t *tally) reported(fields *wire.Fields) error {
	stage, index, report := fields.Int(), fields.Int(), fields.Bytes()
	if fields.Err != nil || stage < 0 || stage >= len(t.reports) || index < 0 || index >= len(t.reports[stage]) {
		return wire.ErrDamaged
	}
	if t.reports[stage][index] = report; t.job.OnReport != nil {
		t.job.OnReport(stage, index, report)
	}
	return nil
}
