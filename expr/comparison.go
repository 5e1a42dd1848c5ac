package expr

import "github.com/weir/weir/tuple"

// Relation is how a field compares with a constant.
type Relation uint8

// The relations that a Comparison can state.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Comparison is a condition that is simple enough for a tap to check against its statistics.
// It never holds where the field is null.
type Comparison struct {
	// Field is a position in the input's fields.
	Field    int
	Relation Relation
	// Value has one row, which is not null, of the field's own type.
	Value *tuple.Column
}
