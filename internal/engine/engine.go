// Package engine is what weir asks of a cluster: to run stages of tasks, and to move opaque blocks between them.
// Each task is a process of the worker binary, which calls Serve. Package jvm has the real engines.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Open starts a session on a cluster, or fails if none can be reached. The context bounds only the start.
type Open func(ctx context.Context, settings Settings) (Session, error)

// Settings hold for all the jobs of a session.
type Settings struct {
	// Name is shown by the cluster.
	Name string
	// Properties go into the cluster's configuration.
	Properties map[string]string
	// Worker is the path of the binary that is shipped to the tasks.
	Worker string
	// Secrets become environment variables of each worker, and show in no configuration.
	Secrets map[string]string
	// FileSystems are the hdfs:// URLs that workers use. Workers get their configuration and delegation tokens.
	FileSystems []string
	// Memory is what each worker should have, in bytes. With 0 it has what its container leaves.
	Memory int64
}

// Session is one application on a cluster. It ends with the driver's process at the latest.
type Session interface {
	// Slots estimates how many tasks the cluster runs at once. It is at least 1.
	Slots() int
	// Run runs a job to its end, or kills it when the context ends. Calls may overlap.
	Run(ctx context.Context, job Job) (Reports, error)
	// Close kills the jobs that still run, and removes what the session put on the cluster.
	Close() error
}

// Sharer is a Session whose cluster may have a file system of its own.
type Sharer interface {
	// SharedFolder returns an hdfs:// URL under which the driver and workers may write, and which Close deletes, or "".
	SharedFolder() string
}

// Job is a DAG of stages. On MapReduce, a stage that an edge leads to has neither splits nor edges that leave it.
type Job struct {
	Name string
	// Properties add to the session's. Spark takes them as the job's local properties.
	Properties map[string]string
	// Payload goes to every task, and shows in no configuration.
	Payload []byte
	Stages  []Stage
	// Edges are known by their index. A task gets the blocks of its edges in this order.
	Edges []Edge
	// OnStart and OnReport, if set, are called by the goroutine that called Run. The id and the URL, which may be empty,
	// are the job's, as the cluster names and shows it. A task that runs again reports again.
	OnStart  func(id, url string)
	OnReport func(stage, index int, report []byte)
}

// Stage has a task for each partition, and then one for each split. It has at least one.
type Stage struct {
	Name       string
	Partitions int
	Splits     []Split
}

// Tasks returns the number of its tasks.
func (s Stage) Tasks() int { return s.Partitions + len(s.Splits) }

// Split is one task's own input.
type Split struct {
	Data []byte
	// Hosts are where it is best run.
	Hosts []string
	// If there are no Hosts and File is an hdfs:// URL, the hosts are those that store this range of the file.
	File           string
	Offset, Length int64
}

// Edge carries blocks from a stage to a later one: each to one partition or, if it broadcasts, to every task.
type Edge struct {
	From, To  int
	Broadcast bool
}

// Reports has, for each stage and each of its tasks, what one successful attempt returned.
type Reports [][][]byte

// Failure is a worker's error. A job that it ends returns it, perhaps wrapped.
type Failure struct {
	// Message is for the cluster's logs and pages.
	Message string
	// Detail is for the driver.
	Detail []byte
	// Permanent is true if a retry is pointless, so that the job ends at once.
	Permanent bool
}

func (f *Failure) Error() string { return f.Message }

// Check returns an error if no engine could run the job.
func (j Job) Check() error {
	if len(j.Stages) == 0 || slices.ContainsFunc(j.Stages, func(s Stage) bool { return s.Partitions < 0 || s.Tasks() == 0 }) {
		return errors.New("a job needs stages, and each stage a task")
	}
	for i, edge := range j.Edges {
		if edge.From < 0 || edge.From >= edge.To || edge.To >= len(j.Stages) {
			return fmt.Errorf("edge %d does not lead from a stage to a later one", i)
		}
		if !edge.Broadcast && j.Stages[edge.To].Partitions == 0 {
			return fmt.Errorf("edge %d leads to a stage without partitions", i)
		}
	}
	return nil
}
