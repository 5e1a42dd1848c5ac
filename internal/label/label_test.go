package label

import "testing"

func TestList(t *testing.T) {
	for want, names := range map[string][]string{
		`[]`:                          nil,
		`[""]`:                        {""},
		`[user, -total, März, _2]`:    {"user", "-total", "März", "_2"},
		`["a, b", "0", "-", "a\"]"]`:  {"a, b", "0", "-", `a"]`},
		`[‹window n›, "‹a›, ‹b›"]`:    {"‹window n›", "‹a›, ‹b›"},
		`["\x1b[2J", "\xff", "a\nb"]`: {"\x1b[2J", "\xff", "a\nb"},
	} {
		if got := List(names); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
