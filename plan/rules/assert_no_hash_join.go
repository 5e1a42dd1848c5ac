package rules

import (
	"fmt"

	"github.com/weir/weir/plan"
)

// AssertNoHashJoin withdraws a registry that shuffles every join with keys, from a flow that asks for a hash join.
var AssertNoHashJoin = plan.Assert("assert-no-hash-join", plan.PreBalance, plan.Is(func(j plan.Join) bool { return j.Strategy == plan.Hash }),
	func(*plan.Graph, plan.Match) error { return fmt.Errorf("%w to hash joins", plan.ErrWithdrawn) })
