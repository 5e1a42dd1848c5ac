package plan

import (
	"fmt"
	"slices"
)

// ProofVersion is the version of the format of a Proof.
const ProofVersion = 1

// Proof lists the rule applications that lead from a flow's graph to its plan.
type Proof struct {
	Version  int         `json:"version"`
	Registry string      `json:"registry"`
	Start    string      `json:"start"`
	Steps    []ProofStep `json:"steps"`
}

// ProofStep is one application of a rule.
type ProofStep struct {
	Rule string `json:"rule"`
	// At are the elements that the rule's pattern was bound to. A rule for the whole graph has none.
	At []ID `json:"at,omitempty"`
	// With is the Match's.
	With string `json:"with,omitempty"`
	// Hash is that of the graph afterwards.
	Hash string `json:"hash"`
	// Equivalence is the rule's.
	Equivalence string `json:"equivalence,omitempty"`
	// Facts are the statistics by which the step was chosen. They have no part in whether it is right.
	Facts []Fact `json:"facts,omitempty"`
}

// Fact is a figure about an element, such as its number of records.
type Fact struct {
	Of    ID      `json:"of,omitempty"`
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// check compares a step that has been made with what a proof claims of it.
func (s ProofStep) check(claimed ProofStep) error {
	switch {
	case !slices.Equal(s.At, claimed.At):
		return fmt.Errorf("the rule %q binds the elements %v, not %v", s.Rule, s.At, claimed.At)
	case s.Equivalence != claimed.Equivalence:
		return fmt.Errorf("the rule %q asserts the equivalence %q, not %q", s.Rule, s.Equivalence, claimed.Equivalence)
	case s.Hash != claimed.Hash:
		return fmt.Errorf("the rule %q gives a plan with the hash %s, not %q", s.Rule, s.Hash, claimed.Hash)
	}
	return nil
}
