package suggest

import (
	"strings"
	"testing"
)

func TestUnknown(t *testing.T) {
	steps := []string{"from", "sort", "filter"}
	for _, c := range []struct {
		name  string
		known []string
		want  string
	}{
		{"srot", steps, `did you mean "sort"?`},
		{"FILTER", steps, `did you mean "filter"?`},
		{"aggregate", steps, "choose from from, sort, filter"},
		{"x", nil, "there are none here"},
		{"zzzzzz1", strings.Fields("a b c d e f g h i j k l zzz"), `the nearest of the 13 known is "zzz"`},
	} {
		if got := Unknown("step", c.name, c.known).Error(); !strings.HasSuffix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
