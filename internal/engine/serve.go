package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/weir/weir/internal/engine/wire"
)

// WorkerVariable is set in the environment of a process that an engine starts.
const WorkerVariable = "WEIR_WORKER"

const (
	heartbeatPeriod = 500 * time.Millisecond
	// orphanGrace is how long a worker may clean up once its parent is gone.
	orphanGrace = time.Second
)

// IsWorker reports whether this process was started to call Serve.
func IsWorker() bool { return os.Getenv(WorkerVariable) != "" }

// Work runs a task and returns its report. An error that is no *Failure is taken for one that a retry may cure.
type Work func(ctx context.Context, task *Task) (report []byte, err error)

// Serve runs the one task of this process, and exits. Before work is called, the secrets are in the environment,
// GOMAXPROCS is the task's cores, standard input is empty, and standard output goes to the cluster's log.
// If the parent dies, the context ends and the process exits within two seconds.
func Serve(work Work) {
	in, out, err := takeStandardStreams()
	if err == nil {
		err = serve(in, out, work)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "weir worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(in io.Reader, out io.Writer, work Work) error {
	if _, err := io.WriteString(out, wire.Greeting); err != nil {
		return err
	}
	task, secrets, err := readTask(in)
	if err != nil {
		return err
	}
	task.out = out
	// A program that a closure starts is no worker.
	err = os.Unsetenv(WorkerVariable)
	for name, value := range secrets {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(task.Cores)

	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go beat(ctx, task, cancel)
	report, err := work(ctx, task)
	if err == nil {
		err = task.heartbeat()
	}
	if err == nil {
		err = task.send(wire.Report, nil, report)
	}
	if err == nil {
		return nil
	}
	failure, is := errors.AsType[*Failure](err)
	if !is {
		failure = &Failure{Message: err.Error()}
	}
	return errors.Join(err, task.send(wire.Failure, wire.Body{}.Text(failure.Message).Bytes(failure.Detail).Bool(failure.Permanent), nil))
}

// beat also notices the parent's death, as nothing can then be written.
func beat(ctx context.Context, task *Task, cancel context.CancelCauseFunc) {
	for ticks := time.Tick(heartbeatPeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if err := task.heartbeat(); err != nil {
			cancel(fmt.Errorf("the task's JVM is gone: %w", err))
			time.Sleep(orphanGrace)
			os.Exit(1)
		}
	}
}

func readTask(in io.Reader) (task *Task, secrets map[string]string, err error) {
	if err := wire.ReadGreeting(in); err != nil {
		return nil, nil, err
	}
	kind, body, err := wire.Read(in, nil)
	if err != nil {
		return nil, nil, err
	}
	f := wire.Fields{Rest: body}
	task = &Task{Stage: f.Int(), Index: f.Int(), Attempt: f.Text(), Memory: f.Long(), Cores: f.Int(), Temp: f.Text(), Payload: f.Bytes(), Split: f.Bytes(), in: in}
	secrets = f.TextMap()
	if kind != wire.Task || f.Err != nil {
		return nil, nil, wire.ErrDamaged
	}
	return task, secrets, nil
}

// DecodeFailure reads the body of a worker's Failure frame.
func DecodeFailure(body []byte) error {
	f := wire.Fields{Rest: body}
	failure := &Failure{Message: f.Text(), Detail: f.Bytes(), Permanent: f.Bool()}
	if f.Err != nil {
		return f.Err
	}
	return failure
}
