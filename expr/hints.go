package expr

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// syntaxHint matches the parser's message and the rest of the source, as "message @ rest".
type syntaxHint struct {
	pattern *regexp.Regexp
	hint    string
}

// sureHints are tried in order. Then comes a guess at an awkward name, and then likelyHints.
var sureHints = []syntaxHint{
	{regexp.MustCompile(`^invalid char escape|^unable to unescape`), "double each backslash, or put the string in `backquotes`"},
	{regexp.MustCompile(`^invalid integer literal.*range`), "an int has 64 bits, so write a larger number with .0 at its end"},
	{regexp.MustCompile(`^literal not terminated`), "close the string with the quote that opens it"},
	{regexp.MustCompile(`^unrecognized character: U\+201[89CD]`), `use straight quotes, as in "text"`},
	{regexp.MustCompile(`^unexpected.* @ =`), "compare with == or !="},
	{regexp.MustCompile(`^unexpected.* @ >`), `"not equal" is !=`},
	{regexp.MustCompile(`^unexpected.* @ (&|(?i:and|or)\b)`), "combine conditions with && and ||"},
	{regexp.MustCompile(`^unexpected.* @ (?i:is)\b`), "test for null with x == nil or x != nil"},
	{regexp.MustCompile(`^unexpected.* @ (?i:like)\b`), "use contains, startsWith, endsWith or matches"},
	{regexp.MustCompile(`^unexpected.* @ (?i:between)\b`), "write x >= 1 && x <= 5"},
	{regexp.MustCompile(`^unexpected.* @ (?i:when|then|if|else)\b`), "choose with c ? a : b"},
	{regexp.MustCompile(`^unexpected.* @ \*\s*\)`), "count records with count()"},
	{regexp.MustCompile(`^unexpected.* @ ,`), `choose with c ? a : b, and write a list in brackets, as in x in [1, 2]`},
}

var likelyHints = []syntaxHint{
	{regexp.MustCompile(`^unexpected token EOF|^unexpected end`), "something is missing at the end; if YAML cut it at a comma or #, quote the whole value"},
	{regexp.MustCompile(`^unexpected.* @ [#.]`), "predicates are not supported: explode the array, then use filter or group"},
	{regexp.MustCompile(`^unexpected.* @ \pL`), `a string needs quotes, and a field with blanks or a reserved word for its name is written $env["unit price"]`},
}

func syntaxError(source string, err error) error {
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err
	case strings.Contains(located.Message, "maximum allowed nodes"):
		return errTooLarge
	case strings.Contains(located.Message, "maximum allowed nesting"):
		return errTooDeep
	}
	runes := []rune(source)
	at := min(max(located.From, 0), len(runes))
	problem := fmt.Sprintf("cannot read %s at character %d: %s", tuple.Excerpt(source), at+1, strings.TrimSuffix(located.Message, "."))
	if hint := adviseOnSyntax(located.Message, string(runes[:at]), string(runes[at:])); hint != "" {
		problem += ": " + hint
	}
	return errors.New(problem)
}

// adviseOnSyntax is given the source before the place where the parser stopped, and from there on.
func adviseOnSyntax(message, before, rest string) string {
	if strings.HasSuffix(before, "$") && strings.HasPrefix(rest, "{") {
		return "write params.name in place of ${name}"
	}
	first := func(hints []syntaxHint) string {
		for _, h := range hints {
			if h.pattern.MatchString(message + " @ " + rest) {
				return h.hint
			}
		}
		return ""
	}
	// After a name such as "discount %", what follows is not at fault.
	if hint := first(sureHints); hint != "" && !strings.HasSuffix(strings.TrimSpace(before), "%") {
		return hint
	}
	at := len(before)
	if message == "expected name" { // The parser has gone past what follows the dot.
		at = strings.LastIndexByte(before+rest[:min(len(rest), 1)], '.')
	}
	if name, found := nameAround(before+rest, max(at, 0)); found {
		return ifField(name) + "; if it is text, put it in quotes"
	}
	return first(likelyHints)
}

func inWithoutList(n *ast.BinaryNode) error {
	err := errors.New(`in takes a list in brackets, as in x in ["a", "b"]: for a range write x >= 1 && x <= 5, and for part of a string s contains "a"`)
	left, _ := n.Left.(*ast.IdentifierNode)
	right, _ := n.Right.(*ast.IdentifierNode)
	if left == nil || right == nil {
		return err
	}
	return fmt.Errorf("%w; %s", err, ifField(left.Value+" in "+right.Value))
}

// unsupported explains a part of expr-lang's syntax that has no meaning here.
func unsupported(n ast.Node) error {
	switch n.(type) {
	case *ast.ArrayNode:
		return errors.New(`a list can only follow in, as in x in [1, 2]: for a json array write json("[1, 2]")`)
	case *ast.MapNode:
		return errors.New(`maps are not supported: choose with c ? a : b, join with a table, or write json('{"a": 1}')`)
	case *ast.SliceNode:
		return errors.New("slices are not supported: write substring(s, start, end)")
	case *ast.CallNode:
		return errors.New("methods are not supported: write a function, as in lower(s) or year(t)")
	case *ast.VariableDeclaratorNode, *ast.SequenceNode:
		return errors.New("let and ; are not supported: give the value a name with set, whose later fields see it")
	}
	return errors.New("expr-lang's built-in functions are not supported: write a plain call, as in lower(s)")
}

// replacements say what to write for the functions of expr-lang and SQL that people reach for.
var replacements = []struct{ names, advice string }{
	{"count countIf countDistinct sum avg median quantile stddev first last list", asAggregate},
	{"min max", asAggregate + "; for the lesser of two values write a < b ? a : b"},
	{"rowNumber rank lag lead", "it belongs in a group's scan, as the whole value; use its result in a later set"},
	{"mean", "use avg in a group's aggregate"},
	{"now today", "a flow gives the same result whenever it runs, so pass the time as a parameter"},
	{"duration", `write addTime(t, 90, "minute"), or unix(a) - unix(b) for the seconds between two times`},
	{"timezone", `give the zone's name as the last argument, as in hour(t, "Europe/Berlin")`},
	{"hasPrefix", "write s startsWith prefix"},
	{"hasSuffix", "write s endsWith suffix"},
	{"trimPrefix trimSuffix", `write replaceRegex(s, "^prefix", "") or replaceRegex(s, "suffix$", "")`},
	{"indexOf lastIndexOf", "write s contains part, or take the string apart with the parse step"},
	{"splitAfter", "use split(s, separator) or the tokenize step"},
	{"concat repeat join", "join strings with +"},
	{"toJSON", "write string(x) for the text of a json value, or json(x) to make one"},
	{"fromJSON", "write json(s)"},
	{"toBase64 fromBase64", "bytes are base64 as text, so write string(b) or bytes(s)"},
	{"get", "write x.key or x[0]"},
	{"type", "a field's type is fixed by its declaration, which weir schema suggests"},
	{"log2 log10", "write log(x) / log(2), with the base that you need"},
	{"coalesce ifnull nvl", "write a ?? b"},
	{"isnull", "write x == nil"},
	{"length", "write len(s)"},
}

const asAggregate = "it is an aggregate, and belongs in a group's aggregate, scan or window as the whole value; use its result in a later set"

func unknownFunction(name string) error {
	for _, r := range replacements {
		if slices.ContainsFunc(strings.Fields(r.names), func(known string) bool { return strings.EqualFold(known, name) }) {
			return fmt.Errorf("%s() cannot be used here: %s", name, r.advice)
		}
	}
	if _, ok := builtins[name]; ok {
		return fmt.Errorf("expr-lang's %s() is not supported: reach into json with x.key or x[0], or explode an array and then use filter, set or group", name)
	}
	return suggest.Unknown("function", name, slices.Sorted(maps.Keys(functions)))
}

// unknownField adds to err what was probably meant by a name that is no field.
func unknownField(name string, in tuple.Fields, err error) error {
	switch lower := strings.ToLower(name); lower {
	case "null", "none", "nil":
		return fmt.Errorf("unknown field %q: write nil for null", name)
	case "true", "false":
		return fmt.Errorf("unknown field %q: write %s", name, lower)
	}
	for _, f := range in {
		if !isPlainName(f.Name) && strings.HasPrefix(f.Name, name) {
			return fmt.Errorf("%w (write %s for the field of that name)", err, Field(f.Name))
		}
	}
	if _, isSlip := suggest.Closest(name, in.Names()); !isSlip {
		return fmt.Errorf("%w; if it is text, put it in quotes", err)
	}
	return err
}

// bareDate matches a date without its quotes, which is a subtraction.
var bareDate = regexp.MustCompile(`^(\d{4}) - (\d\d?) - (\d\d?)$`)

// mismatch reports two operands that do not go together.
func mismatch(verb string, a, b *node) error {
	advice := conversionAdvice(a, b.typ)
	if other := conversionAdvice(b, a.typ); advice == "" || other != "" && b.typ == tuple.JSON {
		advice = other
	}
	return fmt.Errorf("cannot %s %s and %s%s", verb, a.describe(), b.describe(), advice)
}

// conversionAdvice says how n could be made to fit a place that wants that type.
func conversionAdvice(n *node, want tuple.Type) string {
	if n.typ == tuple.Int && (want == tuple.Date || want == tuple.Time) {
		if parts := bareDate.FindStringSubmatch(n.source.brief()); parts != nil {
			return fmt.Sprintf(`: write date("%s-%02s-%02s")`, parts[1], parts[2], parts[3])
		}
	}
	if n.typ != tuple.String && n.typ != tuple.JSON || want == n.typ || want == tuple.JSON || want.Kind == 0 {
		return ""
	}
	written := n.source.brief()
	converted := fmt.Sprintf("%s(%s)", want, written)
	if want.Kind == tuple.KindDecimal {
		converted = fmt.Sprintf("decimal(%s, %d, %d)", written, want.Precision, want.Scale)
	}
	if n.source.form == formField {
		return fmt.Sprintf(": declare the field's type in its source's fields, or write %s", converted)
	}
	return ": write " + converted
}
