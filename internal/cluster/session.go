package cluster

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

// The properties that the driver reads.
const (
	workerProperty     = "weir.worker"
	scratchProperty    = "weir.scratch"
	partitionsProperty = "weir.partitions"
	surveyProperty     = "weir.survey.inDriver"
)

// surveyInDriver is the default for the most bytes that the driver surveys itself, in less time than a job would take.
const surveyInDriver = 1 << 30

// Session is one run's use of a cluster, which it reaches when the first job is due. It must be closed.
type Session struct {
	Open       engine.Open
	Name       string
	Properties map[string]string
	// Taps are all that the tasks may read or write.
	Taps []tap.Tap
	// Memory is each task's budget, or 0 for what its container leaves.
	Memory int64
	// Workers is how many goroutines the driver may use for a survey.
	Workers int
	// OnJob is told the cluster's id of each job.
	OnJob func(id string)

	mutex  sync.Mutex
	opened engine.Session
	jobs   int
}

// Close ends whatever the session started.
func (s *Session) Close() error {
	if s.opened == nil {
		return nil
	}
	return s.opened.Close()
}

func (s *Session) connect(ctx context.Context) (engine.Session, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.opened != nil {
		return s.opened, nil
	}
	settings, err := s.settings(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := s.Open(ctx, settings)
	if err == nil {
		s.opened = opened
		slog.DebugContext(ctx, "connected to the cluster", "flow", s.Name, "slots", opened.Slots())
	}
	return opened, err
}

func (s *Session) settings(ctx context.Context) (settings engine.Settings, err error) {
	settings = engine.Settings{Name: s.Name, Properties: s.Properties, Secrets: map[string]string{}}
	if s.Memory > 0 {
		settings.Memory = processMemory(s.Memory)
	}
	if settings.Worker, err = workerBinary(s.Properties[workerProperty], runtime.GOOS); err != nil {
		return settings, err
	}
	taps := slices.Clip(s.Taps)
	if scratch := s.Properties[scratchProperty]; scratch != "" {
		taps = append(taps, tap.Files(scratch, nil))
	}
	for _, t := range taps {
		remote, isRemote := t.(tap.Remote)
		if !isRemote {
			continue
		}
		access, err := remote.Access(ctx)
		if err != nil {
			return settings, err
		}
		maps.Copy(settings.Secrets, access.Environment)
		for _, root := range access.Stores {
			if url := hdfsURL(root.At("/")); url != "" && !slices.Contains(settings.FileSystems, url) {
				settings.FileSystems = append(settings.FileSystems, url)
			}
		}
	}
	return settings, nil
}

// hdfsURL is "" for any other store, of which a cluster knows nothing.
func hdfsURL(at store.Location) string {
	if at.Scheme != "hdfs" {
		return ""
	}
	return at.String()
}

func workerBinary(named, system string) (string, error) {
	const remedy = "build this same program with CGO_ENABLED=0 GOOS=linux GOARCH=amd64 (or the cluster's), and name that file with -D " + workerProperty + "=FILE"
	if named == "" && system != "linux" {
		return "", fmt.Errorf("the cluster's tasks run this program, but it is built for %s: %s", system, remedy)
	}
	if named == "" {
		return os.Executable()
	}
	at, err := store.Location{Path: named}.Absolute()
	if err != nil {
		return "", err
	}
	program, err := elf.Open(at.Path)
	if err != nil {
		return "", fmt.Errorf("%s: %s is no program for Linux (%w): %s", workerProperty, named, err, remedy)
	}
	return at.Path, program.Close()
}

// number returns a property's value, or otherwise if it is not set.
func (s *Session) number(name string, least, otherwise int64) (int64, error) {
	value, isSet := s.Properties[name]
	if !isSet {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < least {
		return 0, fmt.Errorf("%s must be a whole number from %d, not %q", name, least, value)
	}
	return n, nil
}

// submit runs a job, and returns its reports. A task's error comes back as that task had it.
func (s *Session) submit(ctx context.Context, job engine.Job, told payload) (engine.Reports, *failure, error) {
	cluster, err := s.connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.mutex.Lock()
	s.jobs++
	told.Job, told.Memory = s.jobs, s.Memory
	s.mutex.Unlock()
	job.Payload, job.OnStart = pack.Bytes(told), func(id, url string) {
		slog.DebugContext(ctx, "the cluster has started a job", "job", job.Name, "id", id, "page", url)
		s.OnJob(id)
	}
	for _, stage := range job.Stages {
		slog.DebugContext(ctx, "submitting a stage", "job", job.Name, "stage", stage.Name, "tasks", stage.Tasks())
	}
	reports, err := cluster.Run(ctx, job)
	slog.DebugContext(ctx, "a job has ended", "job", job.Name, "succeeded", err == nil)
	failed, isTasks := errors.AsType[*engine.Failure](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, nil, context.Cause(ctx)
	case !isTasks:
		return reports, nil, err
	}
	detail, _ := pack.Value[failure](failed.Detail)
	if detail.Refusal != nil {
		return nil, &detail, detail.Refusal.Err()
	}
	return nil, &detail, errors.New(failed.Message)
}

// Survey returns the survey of a source, whose flow the recipe builds.
func (s *Session) Survey(name string, source tap.Source, recipe func() []byte) tap.Survey {
	return func(ctx context.Context, shared []byte, parts []tap.Part) ([][]byte, error) {
		most, err := s.number(surveyProperty, 0, surveyInDriver)
		if err != nil {
			return nil, err
		}
		stage := engine.Stage{Name: "survey " + name}
		for _, part := range parts {
			most, stage.Splits = most-part.Size, append(stage.Splits, splitOf(part, part.Data))
		}
		if most >= 0 {
			return s.surveyHere(ctx, source, shared, parts)
		}
		job := engine.Job{Name: fmt.Sprintf("%s (%s)", s.Name, stage.Name), Stages: []engine.Stage{stage}}
		reports, _, err := s.submit(ctx, job, payload{Recipe: recipe(), Survey: &surveyJob{Source: name, Shared: shared}})
		if err != nil {
			return nil, err
		}
		return reports[0], nil
	}
}

func (s *Session) surveyHere(ctx context.Context, source tap.Source, shared []byte, parts []tap.Part) ([][]byte, error) {
	findings := make([][]byte, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Workers)
	for i, part := range parts {
		group.Go(func() (err error) {
			findings[i], err = surveyPart(ctx, source, shared, part.Data)
			return err
		})
	}
	return findings, group.Wait()
}

func splitOf(part tap.Part, data []byte) engine.Split {
	return engine.Split{Data: data, Hosts: part.Hosts, File: hdfsURL(part.File), Offset: part.Offset, Length: part.Length}
}
