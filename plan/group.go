package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// GroupBy is a grouping as it was written. Rules turn it into an [Aggregate] or a [Sort] before fields are resolved.
type GroupBy struct {
	unresolvable
	Keys []string
	// Order is the secondary sort. A name after "-" descends.
	Order []string
	// Members are the operations of the Every pipes that have been fused with it.
	Members []Member
}

// Member is an operation on groups, with where it was written.
type Member struct {
	Operation op.GroupOperation
	Place     tuple.Place
}

func (m Member) String() string { return m.Operation.String() }

func (g GroupBy) String() string {
	return fmt.Sprintf("group by %s sort %s %q", label.List(g.Keys), label.List(g.Order), g.Members)
}

// Every applies an operation to the groups of the GroupBy before it. A rule fuses the two.
type Every struct {
	unresolvable
	Operation op.GroupOperation
}

func (e Every) String() string { return "every " + e.Operation.String() }

type unresolvable struct{}

func (unresolvable) resolve(*Element, []*Element) error {
	return errors.New("no rule of the registry chose how to run this grouping")
}
func (unresolvable) need(*Element) {}

// Aggregate gives one record for each group, by hashing. Its aggregators take their records in any order.
type Aggregate struct {
	Keys tuple.Selector
	// Extra, if set, is one more key, which counts only if it is in use.
	Extra string
	// Ignored is a secondary sort that makes no difference, but whose fields are still in use.
	Ignored []string
	Members []Member

	// Resolving sets the rest.

	// KeyPositions are those in the input of the first output fields.
	KeyPositions []int
	Folds        op.Folds
	ignored      []int
}

func (a Aggregate) String() string {
	described := "aggregate by " + a.Keys.String()
	if a.Extra != "" {
		described += " and " + label.Name(a.Extra)
	}
	if len(a.Ignored) > 0 {
		described += " ignoring " + label.List(a.Ignored)
	}
	for _, m := range a.Members {
		described += ", " + m.String()
	}
	return described
}

func (a Aggregate) resolve(e *Element, inputs []*Element) (err error) {
	input := inputs[0]
	if a.KeyPositions, err = a.Keys.Select(input.Fields, input.Keys); err != nil {
		return err
	}
	e.Keys = input.Fields.Pick(a.KeyPositions).Names()
	if a.Extra != "" {
		extra, err := input.Fields.Find(a.Extra)
		if err != nil {
			return err
		}
		a.KeyPositions = append(a.KeyPositions, extra)
	}
	parts, err := sortParts(input.Fields, a.Ignored)
	if err != nil {
		return err
	}
	a.ignored, a.Folds = positionsOf(parts), op.Folds{Fields: input.Fields.Pick(a.KeyPositions)}
	for _, m := range a.Members {
		if err := a.Folds.Add(m.Operation.(op.Aggregator), input.Fields); err != nil {
			return At(m.Place, err)
		}
	}
	e.Operator, e.Fields = a, a.Folds.Fields
	return nil
}

// KeysInUse returns the start of KeyPositions by which records must be grouped, given the element's Used.
func (a Aggregate) KeysInUse(used []bool) []int {
	if last := len(a.KeyPositions) - 1; a.Extra != "" && !used[last] {
		return a.KeyPositions[:last]
	}
	return a.KeyPositions
}

func (a Aggregate) need(e *Element) {
	mark(e.Needs[0], slices.Concat(a.KeysInUse(e.Used), a.ignored, a.Folds.Reads(e.Used)))
}

// Sort orders records by Keys and then by Order. With a Buffer it hands that each group; without, it passes the
// records on in a total order.
type Sort struct {
	Keys, Order []string
	Buffer      *op.Buffer
	// Leading, if not 0, allows it to leave out all but so many records of each group.
	Leading int64
	// Stable keeps records that tie in the order in which they came, if they came in one.
	Stable bool

	// Resolving sets the rest.

	Bound op.BoundBuffer
	// Parts are what records must be ordered by, starting with the keys.
	Parts []sortkey.Part
}

func (s Sort) String() string {
	described := "sort by " + label.List(slices.Concat(s.Keys, s.Order))
	if s.Leading > 0 {
		described += fmt.Sprint(" top ", s.Leading)
	}
	if s.Stable {
		described += " stably"
	}
	if s.Buffer != nil {
		described += fmt.Sprintf(", for each %s: %s", label.List(s.Keys), s.Buffer)
	}
	return described
}

func (s Sort) resolve(e *Element, inputs []*Element) error {
	fields := inputs[0].Fields
	keys, err := fields.FindAll(s.Keys)
	if err != nil {
		return err
	}
	order, err := sortParts(fields, s.Order)
	if err != nil {
		return err
	}
	s.Parts = append(sortkey.Ascending(fields, keys), order...)
	e.Fields, e.Keys = fields, inputs[0].Keys
	if len(s.Keys) > 0 || s.Buffer != nil {
		e.Keys = append([]string{}, s.Keys...)
	}
	if s.Buffer != nil {
		if s.Bound, err = s.Buffer.Bind(fields, keys); err != nil {
			return err
		}
		e.Fields, s.Leading = s.Bound.Fields, int64(s.Bound.Leading)
	}
	e.Operator = s
	return nil
}

// Carried lists the input fields that must come out of the sort, given the element's Used.
func (s Sort) Carried(used []bool) []int {
	if s.Buffer == nil {
		return tuple.Marked(used)
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Bound.Reads(used))))
}

func (s Sort) need(e *Element) {
	mark(e.Needs[0], slices.Concat(s.Carried(e.Used), positionsOf(s.Parts)))
}

func sortParts(fields tuple.Fields, order []string) ([]sortkey.Part, error) {
	parts := make([]sortkey.Part, len(order))
	for i, name := range order {
		descends := false
		if fields.Index(name) < 0 {
			name, descends = strings.CutPrefix(name, "-")
		}
		at, err := fields.Find(name)
		if field, way, _ := strings.Cut(name, " "); err != nil && (strings.EqualFold(way, "desc") || strings.EqualFold(way, "asc")) {
			return nil, fmt.Errorf("unknown field %q: write %s to ascend, and -%[2]s to descend", name, field)
		}
		if err != nil {
			return nil, err
		}
		if fields[at].Type == tuple.JSON {
			return nil, fmt.Errorf("the field %q is json, which has no order: convert it to another type first", name)
		}
		parts[i] = sortkey.Part{Position: at, Type: fields[at].Type, Descending: descends}
	}
	return parts, nil
}

func positionsOf(parts []sortkey.Part) []int {
	positions := make([]int, len(parts))
	for i, part := range parts {
		positions[i] = part.Position
	}
	return positions
}
