package expr

import (
	"fmt"
	"math"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/tuple"
)

var jsonOperators = family{"[]": {bind: bindReach}}

var aKey = parameter{"a key or an index", []tuple.Type{tuple.String, tuple.Int}}

// bindReach binds x.key and x[index].
func bindReach(args []*node) (*node, error) {
	x := args[0].orNull(tuple.JSON)
	if x.typ != tuple.JSON {
		return nil, fmt.Errorf("only json has keys and elements, and %s is not json%s", x.describe(), jsonAdvice(x))
	}
	key, err := aKey.accept(args[1])
	if err != nil {
		return nil, err
	}
	return byRow(tuple.JSON, reach, x, key), nil
}

func jsonAdvice(x *node) string {
	if x.typ != tuple.String {
		return ""
	}
	return fmt.Sprintf(": write json(%s) if it holds JSON, or use substring for its characters", x.source.brief())
}

func reach(f *frame, row int) error {
	value, key := f.args[0].Strings[row], f.args[1]
	var found bool
	if key.Type == tuple.String {
		value, found = jsonscan.Member(value, key.Strings[row])
	} else {
		value, found = element(value, key.Ints[row])
	}
	setJSON(f.out, row, value, found)
	return nil
}

// setJSON stores a part of a json value. One that is absent, or JSON's null, is null.
func setJSON(out *tuple.Column, row int, value string, found bool) {
	if out.Strings[row] = value; !found || value == "null" {
		out.SetNull(row)
	}
}

// element counts a negative index from the end, as expr-lang does.
func element(array string, index int64) (string, bool) {
	if index < 0 {
		index += countElements(array)
	}
	if index < 0 || index > math.MaxInt32 {
		return "", false
	}
	return jsonscan.Element(array, int(index))
}

// countElements returns the length of a compact array, and 0 for any other value.
func countElements(array string) (count int64) {
	if jsonscan.Peek(array, 0) != '[' {
		return 0
	}
	for at := 1; at < len(array)-1; count++ {
		end, err := jsonscan.SkipValue(array, at, 0)
		if err != nil {
			break
		}
		at = end + 1
	}
	return count
}
