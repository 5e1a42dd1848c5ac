package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// AssertGroupOperations refuses operations with wrong options, without the sort that they need, or whose names clash.
var AssertGroupOperations = plan.Assert("assert-group-operations", plan.PreBalance, plan.Is[plan.Every]().Where(endsGrouping), func(g *plan.Graph, match plan.Match) error {
	members, above := grouping(g, match.Elements[0])
	group, _ := above.Operator.(plan.GroupBy)
	names := slices.Clone(group.Keys)
	for _, m := range members {
		if err := checkOperation(m.Operation, len(group.Order) > 0); err != nil {
			return plan.At(m.Place, err)
		}
		for _, a := range aggregatorsOf(m.Operation) {
			for _, name := range a.Results {
				if slices.Contains(names, name) {
					return plan.At(m.Place, fmt.Errorf("the grouping already has a field %q: give this aggregate another name", name))
				}
				names = append(names, name)
			}
		}
	}
	return nil
})

func checkOperation(operation op.GroupOperation, sorted bool) error {
	buffer, isBuffer := operation.(op.Buffer)
	for _, a := range aggregatorsOf(operation) {
		switch {
		case a.Err != nil:
			return a.Err
		case a.Needs == op.ScanOnly && !isBuffer:
			return fmt.Errorf("%s has a value at each record, not for a group: put it in a scan", a)
		case a.Needs == op.SortOrder && !sorted:
			return needsSort(a)
		}
	}
	switch {
	case buffer.Err != nil:
		return buffer.Err
	case buffer.Sides > 0:
		return fmt.Errorf("%s must come directly after a CoGroup of %d sides", buffer, buffer.Sides)
	case buffer.NeedsSort && !sorted:
		return needsSort(buffer)
	}
	return nil
}

func needsSort(operation op.GroupOperation) error {
	return fmt.Errorf("%s depends on the order of the records: give the grouping a sort", operation)
}
