package plan

import "time"

// Plan is a graph that is ready to run, with how it was reached.
type Plan struct {
	Graph Graph
	Proof Proof
	// Start is the graph that the proof starts from.
	Start Graph
	// Times has the time that each rule took, in the order in which they were first tried.
	Times []Timing
	// Rivals says what became of the other registries of its set.
	Rivals []Rival
	// Configs has the configuration of each step. The flow sets it, outside the proof.
	Configs []Config
	// Auxiliary lists the passes that a cluster makes apart from the steps. The flow sets it too.
	Auxiliary []Pass
	// Taps says where each source and sink is, and Traps where the bad records of each of Settings.Trapped go.
	// The flow sets them too.
	Taps  map[ID]string
	Traps map[string]string
}

// Pass is work that a cluster does for one element, before or after the steps that hold it.
type Pass struct {
	Kind    PassKind
	Element ID
	Purpose string
}

// PassKind is what a Pass does.
type PassKind string

// The kinds of pass.
const (
	Survey      PassKind = "survey" // reads a source, so that each of its splits can then be read alone
	Sample      PassKind = "sample" // finds the bounds of a shuffle by range
	Concatenate PassKind = "gather" // makes one file of what a sink's tasks wrote
)

// Config is what a step is submitted with.
type Config struct {
	Name       string
	Properties map[string]string
}

// Timing is the time that was spent on one rule, whether or not it fired.
type Timing struct {
	Phase    Phase
	Rule     string
	Duration time.Duration
}
