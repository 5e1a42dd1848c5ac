// Package cluster runs a plan on an engine. The driver's side divides the inputs, submits jobs and adopts what the chosen
// attempts wrote. The worker's side runs one task. docs/clusters.md explains both.
package cluster

import (
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap/store"
)

// payload is what all tasks of a job are told.
type payload struct {
	// Recipe is what a worker rebuilds the flow from.
	Recipe []byte
	// Job is the job's number in its session.
	Job int
	// Memory, if set, is the most that a task's budget should be.
	Memory int64
	// Either Survey or Step is set.
	Survey *surveyJob
	Step   *stepJob
}

type surveyJob struct {
	Source string
	Shared []byte
}

// stepJob is a step of the plan, or the rehearsal of one of its nodes.
type stepJob struct {
	Step int
	// Rehearsed, if set, is the number of partitions whose bounds a rehearsal is to find.
	Rehearsed int
	Stages    []stage
	Edges     []edge
	Inputs    map[plan.ID]taskInput
	// Exported has the outputs that tasks write themselves. They store the records of the others.
	Exported map[outlet][]byte
	// Traps has the outlet of each trap.
	Traps   map[string]outlet
	Scratch store.Location
	Seed    uint64

	BatchSize int
	SplitSize int64
}

// stage runs a node of the step. If Ranging is set, it only deals that shuffle's records to ranges.
type stage struct {
	Node    int
	Ranging plan.ID
	// Partitions and Tasks are the engine's.
	Partitions, Tasks int
}

// edge is the engine's edge of the same index.
type edge struct {
	Shuffle  plan.ID
	From, To int
	Carries  cargo
	// Bounds are those of a shuffle by range, unless a stage finds them.
	Bounds []string
}

type cargo uint8

const (
	routed  cargo = iota // the records, as the shuffle's route says
	waiting              // the records, on their way to the stage that deals them to ranges
	samples              // for that stage
)

// taskInput describes a source or a temporary tap.
type taskInput struct {
	// Spooled is true if its parts are lists of files in the scratch folder.
	Spooled bool
	Shared  []byte
	// Whole has all the parts of an input that every task reads.
	Whole [][]byte
}

// split is one task's part of one input.
type split struct {
	Input plan.ID
	Part  []byte
}

// outlet names what a task writes to: a sink, a temporary tap, or the tap of a trap and of any that share it.
type outlet struct {
	Element plan.ID
	Trap    string
}

// report is what an attempt has done.
type report struct {
	exec.Report
	Figures map[plan.ID]exec.Figures
	// Bytes are those that it read of the sources, as they are stored.
	Bytes    int64
	Receipts map[outlet][]byte
	Spooled  map[outlet][]store.Info
	Samples  map[plan.ID]sample
}

// failure is the detail of a task's error.
type failure struct {
	Refusal *exec.Refusal
	Report  exec.Report
}
