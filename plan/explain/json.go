package explain

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/weir/weir/plan"
)

// jsonVersion is the version of the format that JSON writes, which docs/planner.md describes.
const jsonVersion = 1

type planJSON struct {
	Version   int               `json:"version"`
	Registry  string            `json:"registry"`
	Hash      string            `json:"hash"`
	Steps     []stepJSON        `json:"steps"`
	Auxiliary []passJSON        `json:"auxiliary"`
	Elements  []elementJSON     `json:"elements"`
	Rules     []string          `json:"rules"`
	Traps     map[string]string `json:"traps"`
	Rivals    []rivalJSON       `json:"rivals"`
}

type rivalJSON struct {
	Registry string `json:"registry"`
	Fate     string `json:"fate"`
}

type stepJSON struct {
	Name       string            `json:"name"`
	After      []int             `json:"after"`
	Properties map[string]string `json:"properties"`
	Nodes      []nodeJSON        `json:"nodes"`
}

type nodeJSON struct {
	Role        plan.Role    `json:"role"`
	Pipelines   []streamJSON `json:"pipelines"`
	Accumulated []streamJSON `json:"accumulated"`
}

// streamJSON is one of a node's inputs, with all that it reaches there.
type streamJSON struct {
	Input    plan.ID   `json:"input"`
	Elements []plan.ID `json:"elements"`
}

type passJSON struct {
	Kind    plan.PassKind `json:"kind"`
	Element plan.ID       `json:"element"`
	Purpose string        `json:"purpose"`
}

type elementJSON struct {
	ID       plan.ID     `json:"id"`
	Operator string      `json:"operator"`
	Inputs   []plan.ID   `json:"inputs,omitempty"`
	Pipe     string      `json:"pipe"`
	Tap      string      `json:"tap,omitempty"`
	Place    string      `json:"place,omitempty"`
	Fields   []fieldJSON `json:"fields"`
}

type fieldJSON struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Used bool   `json:"used"`
}

// JSON shows a plan for programs.
func JSON(p *plan.Plan) string {
	v := newView(p)
	shown := planJSON{Version: jsonVersion, Registry: p.Proof.Registry, Hash: v.g.Hash(), Traps: p.Traps}
	for _, fired := range Rules(p) {
		shown.Rules = append(shown.Rules, fired.Rule)
	}
	for s, step := range v.g.Steps() {
		config := v.config(s)
		shown.Steps = append(shown.Steps, stepJSON{Name: config.Name, After: v.after(s), Properties: config.Properties})
		for n, node := range step.Nodes {
			shown.Steps[s].Nodes = append(shown.Steps[s].Nodes, v.nodeJSON(node, location{s, n}))
		}
	}
	for _, pass := range p.Auxiliary {
		shown.Auxiliary = append(shown.Auxiliary, passJSON(pass))
	}
	for _, e := range v.g.Sorted() {
		element := elementJSON{ID: e.ID, Operator: Describe(e), Inputs: e.Inputs, Pipe: e.Pipe, Tap: p.Taps[e.ID], Place: e.Place.String()}
		for i, f := range e.Fields {
			element.Fields = append(element.Fields, fieldJSON{Name: f.Name, Type: f.Type.String(), Used: e.Used[i]})
		}
		shown.Elements = append(shown.Elements, element)
	}
	for _, rival := range p.Rivals {
		shown.Rivals = append(shown.Rivals, rivalJSON{Registry: rival.Registry, Fate: fate(rival)})
	}
	return indented(shown)
}

func indented[T planJSON | cascadeJSON](shown T) string {
	// Only strings, booleans and whole numbers are written, which cannot fail.
	text, _ := json.Marshal(shown, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return string(text) + "\n"
}

func (v view) nodeJSON(node plan.Node, here location) nodeJSON {
	shown := nodeJSON{Role: node.Role}
	for _, input := range inputsInTurn(node) {
		stream := streamJSON{Input: input.From, Elements: v.reached(input, here)}
		if input.Accumulated {
			shown.Accumulated = append(shown.Accumulated, stream)
		} else {
			shown.Pipelines = append(shown.Pipelines, stream)
		}
	}
	return shown
}

// reached lists the elements of a node that an input leads to, nearest first. An accumulated one ends at its join.
func (v view) reached(input plan.Input, here location) []plan.ID {
	found, seen := []plan.ID{input.From}, map[plan.ID]bool{}
	for i := 0; i < len(found); i++ {
		if _, isJoin := v.g.Element(found[i]).Operator.(plan.Join); isJoin && input.Accumulated {
			continue
		}
		for _, id := range v.g.Consumers(found[i]) {
			if v.in[id] == here && !seen[id] {
				seen[id], found = true, append(found, id)
			}
		}
	}
	return found[1:]
}
