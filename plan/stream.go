package plan

import (
	"fmt"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Source reads the tap that is bound to its element's Pipe.
type Source struct {
	// Fields are nil until the tap has been opened.
	Fields tuple.Fields
	// Comparisons hold for every record that the flow keeps.
	Comparisons []expr.Comparison
	// Keys are those of the latest grouping, for records that a checkpoint stored.
	Keys []string
}

func (s Source) String() string {
	described := "read " + s.Fields.String()
	if s.Keys != nil {
		described += " grouped by " + label.List(s.Keys)
	}
	for _, c := range s.Comparisons {
		relation := [...]string{"==", "!=", "<", "<=", ">", ">="}[c.Relation]
		described += fmt.Sprintf(" where %s %s %q", label.Name(s.Fields[c.Field].Name), relation, text.Append(nil, c.Value, 0))
	}
	return described
}

func (s Source) resolve(e *Element, _ []*Element) error {
	e.Fields, e.Keys = s.Fields, s.Keys
	return nil
}

func (Source) need(*Element) {}

// passing is part of each operator whose records are those of its input.
type passing struct{}

func (passing) resolve(e *Element, inputs []*Element) error {
	e.Fields, e.Keys = inputs[0].Fields, inputs[0].Keys
	return nil
}

func (passing) need(e *Element) { copy(e.Needs[0], e.Used) }

// Name is where records enter its element's Pipe, and are counted for that pipe's trap.
type Name struct{ passing }

func (Name) String() string { return "enter" }

// Limit passes on the first N records.
type Limit struct {
	passing
	N int64
}

func (l Limit) String() string { return fmt.Sprint("limit ", l.N) }

// Checkpoint marks a place from which a run could restart.
type Checkpoint struct {
	passing
	Name string
}

func (c Checkpoint) String() string { return fmt.Sprintf("checkpoint %q", c.Name) }

// Sink writes to the flow's sink with that Index.
type Sink struct {
	passing
	Index int
	// ClusterBy names the fields by which the tap needs its records ordered, until a rule has seen to it.
	ClusterBy []string
}

func (s Sink) String() string {
	if len(s.ClusterBy) > 0 {
		return fmt.Sprintf("write %d by %s", s.Index, label.List(s.ClusterBy))
	}
	return fmt.Sprint("write ", s.Index)
}

func (Sink) need(e *Element) { mark(e.Needs[0], e.Fields.Positions()) }

// FirstFilter returns the filter that comes directly after a source and is all that reads it, or nil.
func (g *Graph) FirstFilter(source *Element) *Element {
	e := source
	for entered := 0; entered <= 1 && len(g.Consumers(e.ID)) == 1; entered++ {
		e = g.Element(g.Consumers(e.ID)[0])
		if each, isEach := e.Operator.(Each); isEach && each.Function.Condition != nil && each.In.IsDefault() {
			return e
		}
		if _, isName := e.Operator.(Name); !isName {
			break
		}
	}
	return nil
}
