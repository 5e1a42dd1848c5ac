package rules_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/weir/weir/plan"
)

func TestTheManualListsTheRules(t *testing.T) {
	manual, err := os.ReadFile("../../docs/planner.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := regexp.MustCompile("(?m)^\\| `[a-z-]+` \\| [A-Z]\\w+ \\| [a-z ]+ \\|").FindAllString(string(manual), -1)
	for _, rule := range allRules() {
		kind := rule.Kind.String()
		if rule.Optional {
			kind = "optional " + kind
		}
		row := fmt.Sprintf("| `%s` | %s | %s |", rule.Name, rule.Phase, kind)
		// The optimizer's rules have a page of their own.
		if at := slices.Index(listed, row); at >= 0 {
			listed = slices.Delete(listed, at, at+1)
		} else if !rule.Optional || rule.Phase > plan.PostResolve {
			t.Errorf("docs/planner.md lacks the row %s", row)
		}
	}
	for _, row := range listed {
		t.Errorf("docs/planner.md has the row %s, which fits no rule", row)
	}
}
