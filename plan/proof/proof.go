// Package proof stores the proofs of plans, and checks them. docs/optimizer.md describes the format.
package proof

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/weir/weir/plan"
)

// maxSize is the most bytes that a stored proof may have.
const maxSize = 64 << 20

// Document is a proof as it is stored or sent, with the plan that it starts from.
type Document struct {
	plan.Proof
	StartPlan []Element `json:"startPlan"`
}

// Element is one of the start plan. A closure appears by its label, so reading a proof takes none of the user's code.
type Element struct {
	ID       plan.ID   `json:"id"`
	Pipe     string    `json:"pipe"`
	Operator string    `json:"operator"`
	Inputs   []plan.ID `json:"inputs,omitempty"`
}

// Of returns a plan's proof.
func Of(p *plan.Plan) *Document { return &Document{Proof: p.Proof, StartPlan: outline(&p.Start)} }

func outline(g *plan.Graph) []Element {
	var elements []Element
	for e := range g.All() {
		elements = append(elements, Element{ID: e.ID, Pipe: e.Pipe, Operator: e.Operator.String(), Inputs: e.Inputs})
	}
	return elements
}

// Write writes the proof as JSON.
func (d *Document) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(d)
}

// Read reads a proof, without checking it.
func Read(r io.Reader) (*Document, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxSize {
		return nil, fmt.Errorf("a proof may have at most %d MB", maxSize>>20)
	}
	d := new(Document)
	err = json.Unmarshal(content, d)
	// Another version may have members of other types, so the version is the better explanation.
	if err != nil && d.Version != 0 && d.Version != plan.ProofVersion {
		return nil, d.checkVersion()
	} else if err != nil {
		return nil, fmt.Errorf("this is not a proof: %w", err)
	}
	return d, nil
}

func (d *Document) checkVersion() error {
	switch d.Version {
	case plan.ProofVersion:
		return nil
	case 0:
		return errors.New("this is not a proof, as it has no version: write one with --proof")
	}
	return fmt.Errorf("the proof has version %d, but this weir reads version %d: write it anew", d.Version, plan.ProofVersion)
}
