package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// JoinKind says which records a join gives. Its values are spelt as in flow files.
type JoinKind string

// The kinds of join.
const (
	Inner JoinKind = "inner" // the pairs that match
	Left  JoinKind = "left"  // and the left records without a partner
	Right JoinKind = "right" // and the right records without a partner
	Outer JoinKind = "outer" // and both
	Semi  JoinKind = "semi"  // the left records that have a partner
	Anti  JoinKind = "anti"  // the left records that have none
	Cross JoinKind = "cross" // all pairs
)

// GivesPairs reports whether the result has the right side's fields.
func (k JoinKind) GivesPairs() bool { return k != Semi && k != Anti }

// KeepsLeft reports whether left records without a partner are in the result.
func (k JoinKind) KeepsLeft() bool { return k == Left || k == Outer || k == Anti }

// KeepsRight reports whether right records without a partner are in the result.
func (k JoinKind) KeepsRight() bool { return k == Right || k == Outer }

// Strategy says how a join is run. It never changes the result. Its values are spelt as in flow files.
type Strategy string

// The strategies of a join.
const (
	Auto    Strategy = "auto"
	Hash    Strategy = "hash"    // the left side streams past one table of the right, if that fits in memory
	CoGroup Strategy = "cogroup" // both sides are partitioned by key
)

// Join matches the records of two inputs.
type Join struct {
	Kind     JoinKind
	Strategy Strategy
	// By names the left side's keys.
	By []string
	// RightBy names the right side's. If it is nil they are By too, and each key is in the result once.
	RightBy []string
	// Prefix goes before the names of the right side's fields.
	Prefix string
	// Where, if set, is a further condition for a match.
	Where      *expr.Expr
	NullsMatch bool

	// Resolving sets the rest.

	LeftKeys, RightKeys []int
	// Paired are the fields of a pair: the left side's, and then the right side's at RightKept.
	Paired    tuple.Fields
	RightKept []int
	Condition *expr.Program
}

func (j Join) String() string {
	described := fmt.Sprintf("%s join by %s", j.Kind, label.List(j.By))
	if j.RightBy != nil {
		described += " = " + label.List(j.RightBy)
	}
	if j.Prefix != "" {
		described += fmt.Sprintf(" prefix %q", j.Prefix)
	}
	if j.NullsMatch {
		described += " nulls match"
	}
	if j.Where != nil {
		described += " where " + j.Where.String()
	}
	return fmt.Sprintf("%s (%s)", described, j.Strategy)
}

// Validate reports a join that is wrong whatever its inputs.
func (j Join) Validate() error {
	kinds := []string{string(Inner), string(Left), string(Right), string(Outer), string(Semi), string(Anti), string(Cross)}
	strategies := []string{string(Auto), string(Hash), string(CoGroup)}
	switch {
	case !slices.Contains(kinds, string(j.Kind)):
		return suggest.Unknown("kind of join", string(j.Kind), kinds)
	case !slices.Contains(strategies, string(j.Strategy)):
		return suggest.Unknown("join strategy", string(j.Strategy), strategies)
	case j.Kind == Cross && len(j.By) > 0:
		return errors.New("a cross join has no keys: remove them, or choose another kind")
	case j.Kind != Cross && len(j.By) == 0:
		return errors.New("a join needs keys to join by, unless its kind is cross")
	case j.RightBy != nil && len(j.RightBy) != len(j.By):
		return fmt.Errorf("a join needs as many keys on each side, but has %d and %d", len(j.By), len(j.RightBy))
	}
	return nil
}

func (j Join) resolve(e *Element, inputs []*Element) error {
	left, right := inputs[0].Fields, inputs[1].Fields
	if err := j.findKeys(left, right); err != nil {
		return err
	}
	j.Paired, j.RightKept = slices.Clone(left), nil
	for at, f := range right {
		if j.RightBy == nil && slices.Contains(j.RightKeys, at) {
			continue
		}
		if !tuple.IsHidden(f.Name) {
			f.Name = j.Prefix + f.Name
		}
		if left.Index(f.Name) >= 0 && (j.Kind.GivesPairs() || j.Where != nil && slices.Contains(j.Where.Fields(), f.Name)) {
			return fmt.Errorf("both sides of the join have a field %q: set a prefix for the right side, or rename or drop one", f.Name)
		}
		j.Paired, j.RightKept = append(j.Paired, f), append(j.RightKept, at)
	}
	if j.Where != nil {
		var err error
		if j.Condition, err = j.Where.BindCondition(j.Paired); err != nil {
			return err
		}
	}
	if e.Operator, e.Fields, e.Keys = j, j.Paired, append([]string{}, j.By...); !j.Kind.GivesPairs() {
		e.Fields = left
	}
	return nil
}

func (j *Join) findKeys(left, right tuple.Fields) (err error) {
	rightBy := j.RightBy
	if rightBy == nil {
		rightBy = j.By
	}
	if j.LeftKeys, err = left.FindAll(j.By); err != nil {
		return fmt.Errorf("on the left side of the join: %w", err)
	}
	if j.RightKeys, err = right.FindAll(rightBy); err != nil {
		return fmt.Errorf("on the right side of the join: %w", err)
	}
	for i, at := range j.LeftKeys {
		if l, r := left[at], right[j.RightKeys[i]]; l.Type != r.Type {
			return fmt.Errorf("join keys need the same type, but %q is %s on the left and %q is %s on the right: declare or cast one", l.Name, l.Type, r.Name, r.Type)
		}
	}
	return nil
}

// PairedInUse says which of Paired are needed, given the element's Used.
func (j Join) PairedInUse(used []bool) []bool {
	paired := make([]bool, len(j.Paired))
	copy(paired, used)
	if j.Condition != nil {
		mark(paired, j.Condition.Reads())
	}
	return paired
}

func (j Join) need(e *Element) {
	paired := j.PairedInUse(e.Used)
	width := copy(e.Needs[0], paired)
	for i, at := range j.RightKept {
		e.Needs[1][at] = paired[width+i]
	}
	mark(e.Needs[0], j.LeftKeys)
	mark(e.Needs[1], j.RightKeys)
}
