package flowfile

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/weir/weir/expr"
)

// expression parses v. After a mistake it returns a stand-in, so that the step can still be made.
func (v value) expression() *expr.Expr {
	source := v.expressionSource()
	if v.b.err != nil {
		return expr.From("nil")
	}
	e, err := expr.Parse(source, v.b.params.values)
	if err == nil {
		return e
	}
	if isPlain(v.node) && v.node.LineComment != "" && strings.Count(source, `"`)%2 == 1 {
		err = fmt.Errorf("%w (YAML took the # for a comment: put the whole value in single quotes)", err)
	}
	v.fail(err)
	return expr.From("nil")
}

func (v value) expressionSource() string {
	source := v.raw()
	if v.b.err != nil {
		return ""
	}
	if source == "" {
		v.failf(`the expression is empty, since YAML removes the outer quotes: write '""' for an empty string, or nil for null`)
	}
	switch v.node.Tag {
	case "!!null":
		return "nil"
	case "!!bool":
		return strings.ToLower(source)
	case "!!float":
		// Other numbers stay as they were typed, which keeps their scale.
		var number float64
		if v.node.Decode(&number) == nil && (math.IsInf(number, 0) || math.IsNaN(number)) {
			return fmt.Sprintf(`float("%v")`, number)
		}
	}
	if _, err := time.Parse(time.DateOnly, source); err == nil {
		v.failf(`as an expression, %s is a subtraction: write date("%[1]s") for the date, or '"%[1]s"' for the text`, source)
	}
	return replaceReferences(source, func(rest string) (string, string) {
		name, _, _ := strings.Cut(rest, "}")
		v.failf("a parameter is a value, never code: write params.%.40s, without quotes, in place of ${%.40[1]s}, or $${ for a literal ${", name)
		return "", ""
	})
}
