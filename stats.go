package weir

import (
	"time"

	"github.com/weir/weir/plan"
)

// Status is how far a cascade, flow, step or node has come.
type Status string

// The statuses. All but the first two are ends.
const (
	Pending Status = "pending"
	Running Status = "running"
	Done    Status = "done"
	Skipped Status = "skipped" // it was up to date
	Failed  Status = "failed"
	Blocked Status = "blocked" // its cascade did not start it: a flow before it failed, or the run was cancelled
)

// Span is when something ran. A time that has not come is zero.
type Span struct {
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Seconds is the time between the two, or until now.
	Seconds float64 `json:"seconds"`
}

func spanOf(started, ended time.Time) Span {
	span := Span{Started: started, Ended: ended}
	switch {
	case started.IsZero():
	case ended.IsZero():
		span.Seconds = time.Since(started).Seconds()
	default:
		span.Seconds = ended.Sub(started).Seconds()
	}
	return span
}

// CascadeStats describe one run of a cascade.
type CascadeStats struct {
	// Status ends as Failed unless each flow is done or skipped, and as Skipped if all are skipped.
	Status Status `json:"status"`
	Span
	// Flows are in the order of [Cascade.Flows].
	Flows []Stats `json:"flows"`
}

// Stats describe one run of a flow.
type Stats struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Read includes the records that were trapped, and Written sums the sinks.
	Read    int64 `json:"read"`
	Written int64 `json:"written"`
	Trapped int64 `json:"trapped"`
	// Spilled is the number of bytes written to temporary files.
	Spilled int64 `json:"spilled"`
	Span
	// Reason says why the flow ran, or why it is blocked.
	Reason string `json:"reason,omitempty"`
	// Err is why it failed.
	Err      error    `json:"-"`
	Progress Progress `json:"progress,omitzero"`
	// Restarted names the checkpoints that an earlier run had stored. The counts include that run's work up to them.
	Restarted []string `json:"restarted,omitempty"`
	// Sinks are in the order in which they were given.
	Sinks []TapStats `json:"sinks,omitempty"`
	// Traps has an entry for each source or pipe that lost records.
	Traps []TapStats `json:"traps,omitempty"`
	// Counters are those of operations and of readers.
	Counters map[string]int64 `json:"counters,omitempty"`
	// Jobs are the cluster's own ids of what ran there.
	Jobs []string `json:"jobs,omitempty"`
	// Steps are those that have been planned so far. The steps after a checkpoint are planned once it is stored.
	Steps []StepStats `json:"steps,omitempty"`
}

// Progress is how much of a flow's sources has been read, in bytes as they are stored. It leaves out the sources whose
// size is not known, such as standard input.
type Progress struct {
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
}

// TapStats count the records that one pipe gave to one tap.
type TapStats struct {
	Pipe    string `json:"pipe"`
	Tap     string `json:"tap"`
	Records int64  `json:"records"`
}

// StepStats describe one job of a plan. A local plan has one.
type StepStats struct {
	Name   string `json:"step"`
	Status Status `json:"state"`
	Span
	Nodes []NodeStats `json:"nodes"`
	// Plan is the plan that the step is part of.
	Plan *plan.Plan `json:"-"`
}

// NodeStats describe one stage of a step.
type NodeStats struct {
	Role   plan.Role `json:"role"`
	Status Status    `json:"state"`
	Span
	// Work counts what the node took from sources and earlier nodes, and what it gave to sinks and later ones.
	Work
	// Counters are those of the node's operations and readers.
	Counters map[string]int64 `json:"counters,omitempty"`
	Elements []ElementStats   `json:"elements"`
}

// ElementStats describe one element of a plan.
type ElementStats struct {
	ID plan.ID `json:"id"`
	// Kind is the first word of its operator, such as "filter". The rest may hold parameters, and so secrets.
	Kind string `json:"kind"`
	Pipe string `json:"pipe"`
	// Place is where it was written, as FILE:LINE.
	Place string `json:"place,omitempty"`
	Work
}

// Work is what a node or an element has done.
type Work struct {
	// In, Out and Lost count the records that reached it, that it passed on or wrote, and that went to a trap.
	In   int64 `json:"in"`
	Out  int64 `json:"out"`
	Lost int64 `json:"lost,omitempty"`
	// Spilled is the number of bytes written to temporary files.
	Spilled int64 `json:"spilledBytes,omitempty"`
	// Busy is the seconds that workers spent in it, summed over all of them.
	Busy float64 `json:"busy"`
}
