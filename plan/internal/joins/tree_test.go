package joins

import "testing"

func TestParseRefusesAllButAnOrderOfEveryTable(t *testing.T) {
	for _, text := range []string{"", "1", "(1 2)", "((1 2) 2)", "((1 2) 4)", "((1 2) 0)", "((1 2)3)", "((1 2) 03)", "((1 2) 3", "((1 2) 3) ", "(1 2 3)", "((1 2) -3)", "((1 2) 65)"} {
		if tree, err := Parse(text, 3); err == nil {
			t.Errorf("%q was read as %s", text, tree)
		}
	}
	tree, err := Parse("(2 (3 1))", 3)
	if err != nil || tree.Left.Tables != Only(1) || tree.Right.Left.Tables != Only(2) {
		t.Errorf("got %v, %v", tree, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("((3 1) (2 4))", 4)
	f.Add("1", 1)
	f.Add("(((", 4)
	f.Fuzz(func(t *testing.T, text string, tables int) {
		tree, err := Parse(text, tables)
		if err != nil {
			return
		}
		for join := range tree.Joins() {
			if join.Left.Tables&join.Right.Tables != 0 {
				t.Errorf("%q has a table twice", text)
			}
		}
		if tree.Tables.Len() != tables {
			t.Errorf("%q does not have %d tables", text, tables)
		}
	})
}
