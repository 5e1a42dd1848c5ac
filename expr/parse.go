package expr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// The limits on one expression.
const (
	maxLength = 1 << 20 // bytes
	maxParts  = 10_000  // fields, values, operators and calls
	maxDepth  = 500     // operators and calls inside each other
)

var (
	errTooLarge = fmt.Errorf("the expression is over the limit of %d parts or 1 MB: split it over several fields, or put a long list in a file and join with it", maxParts)
	errTooDeep  = fmt.Errorf("the expression is nested more than %d deep: split it over several fields, or write a long chain of == as in [...]", maxDepth)
)

// Parse reads an expression, and puts the value from params in the place of each params.name.
func Parse(source string, params Params) (*Expr, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New(`the expression is empty: write nil for null, or "" for an empty string`)
	}
	if len(source) > maxLength {
		return nil, errTooLarge
	}
	// With its built-ins overridden, the parser reads count() and sum(a * b) as it does any other call.
	config := &conf.Config{Functions: builtins, MaxNodes: 2 * maxParts}
	tree, err := parser.ParseWithConfig(source, config)
	if err != nil {
		return nil, syntaxError(source, err)
	}
	c := converter{written: source, source: []rune(source), params: params}
	if c.commentsOutDivisor(config) {
		return nil, errors.New("// starts a comment: for whole division write div(a, b), and for a short comment /* words */")
	}
	return c.convert(tree.Node)
}

// commentsOutDivisor finds a // b, which people write for whole division, and which would silently mean a.
func (c *converter) commentsOutDivisor(config *conf.Config) bool {
	tokens, _ := lexer.Lex(file.NewSource(c.written)) // the parser has accepted them
	for i, token := range tokens {
		end := len(c.source)
		if i+1 < len(tokens) && !tokens[i+1].Is(lexer.EOF) {
			end = tokens[i+1].From
		}
		gap, _, _ := strings.Cut(string(c.source[min(token.To, end):end]), "\n")
		if comment, ok := strings.CutPrefix(strings.TrimSpace(gap), "//"); ok {
			if _, err := parser.ParseWithConfig(comment, config); err == nil {
				return true
			}
		}
	}
	return false
}

var builtins = func() conf.FunctionsTable {
	table := conf.FunctionsTable{}
	for _, f := range builtin.Builtins {
		table[f.Name] = f
	}
	return table
}()

var synonyms = map[string]string{"and": "&&", "or": "||", "not": "!"}

func canonicalSign(sign string) string { return cmp.Or(synonyms[sign], sign) }

// converter turns the parser's tree into ours.
type converter struct {
	written      string
	source       []rune // the parser counts characters
	params       Params
	parts, depth int
}

func (c *converter) convert(n ast.Node) (*Expr, error) {
	// The parser's count is not enough: it shares b between the two halves of a < b < c.
	if c.parts++; c.parts > maxParts {
		return nil, errTooLarge
	}
	if c.depth++; c.depth > maxDepth {
		return nil, errTooDeep
	}
	defer func() { c.depth-- }()

	switch n := n.(type) {
	case *ast.NilNode:
		return &Expr{}, nil
	case *ast.BoolNode:
		return literal(&tuple.Column{Type: tuple.Bool, Bools: []bool{n.Value}}), nil
	case *ast.IntegerNode:
		return literal(intValue(int64(n.Value))), nil
	case *ast.FloatNode:
		digits := string(c.source[n.Location().From:n.Location().To])
		return fraction(n.Value, strings.ReplaceAll(digits, "_", "")), nil
	case *ast.StringNode:
		return literal(stringValue(n.Value)), nil
	case *ast.BytesNode:
		return literal(&tuple.Column{Type: tuple.Bytes, Strings: []string{string(n.Value)}}), nil
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			return nil, errEnv
		}
		return Field(n.Value), nil
	case *ast.ChainNode:
		return c.convert(n.Node)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		if n.Cond == n.Exp1 {
			return nil, errors.New("a ?: b is not supported: write a ?? b to replace null, or c ? a : b to choose")
		}
		return c.compose(formOperator, "?:", n.Cond, n.Exp1, n.Exp2)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.compose(formCall, callee.Value, n.Arguments...)
		}
	}
	return nil, unsupported(n)
}

func (c *converter) compose(f form, name string, parts ...ast.Node) (*Expr, error) {
	e := &Expr{form: f, name: name, args: make([]*Expr, len(parts)), written: c.written}
	for i, part := range parts {
		var err error
		if e.args[i], err = c.convert(part); err != nil {
			return nil, err
		}
	}
	return e, nil
}

var errEnv = errors.New(`$env takes a field's name in quotes, as in $env["unit price"]`)

func (c *converter) member(n *ast.MemberNode) (*Expr, error) {
	owner, _ := n.Node.(*ast.IdentifierNode)
	key, named := n.Property.(*ast.StringNode)
	switch {
	case owner == nil || owner.Value != "$env" && owner.Value != "params":
		return c.compose(formOperator, "[]", n.Node, n.Property)
	case owner.Value == "$env" && named:
		return Field(key.Value), nil
	case owner.Value == "$env":
		return nil, errEnv
	case !named:
		return nil, errors.New(`params takes a parameter's name, as in params.region or params["start date"]`)
	}
	value := c.params[key.Value]
	if value == nil {
		return nil, suggest.Unknown("parameter", key.Value, slices.Sorted(maps.Keys(c.params)))
	}
	if value.Type.Validate() != nil || value.Len() != 1 {
		return nil, fmt.Errorf("parameter %q must be a column with a type and one row", key.Value)
	}
	own := tuple.NewColumn(value.Type)
	own.Gather(value, []int32{0})
	return literal(own), nil
}

// unary keeps a sign with its number, so that -0.05 is a literal too.
func (c *converter) unary(n *ast.UnaryNode) (*Expr, error) {
	e, err := c.compose(formOperator, canonicalSign(n.Operator), n.Node)
	if err != nil {
		return nil, err
	}
	operand := e.args[0]
	_, whole := n.Node.(*ast.IntegerNode)
	_, fractional := n.Node.(*ast.FloatNode)
	switch {
	case e.is("+") && (whole || fractional):
		return operand, nil
	case e.is("-") && whole:
		return literal(intValue(-operand.value.Ints[0])), nil
	case e.is("-") && fractional:
		return fraction(-operand.value.Floats[0], "-"+operand.name), nil
	}
	return e, nil
}

func (c *converter) binary(n *ast.BinaryNode) (*Expr, error) {
	switch n.Operator {
	case "**", "^":
		return c.compose(formCall, "pow", n.Left, n.Right)
	case "..":
		return nil, errors.New("ranges are not supported: write x >= 1 && x <= 5")
	case "in":
		list, ok := n.Right.(*ast.ArrayNode)
		if !ok {
			return nil, inWithoutList(n)
		}
		return c.compose(formOperator, "in", append([]ast.Node{n.Left}, list.Nodes...)...)
	}
	return c.compose(formOperator, canonicalSign(n.Operator), n.Left, n.Right)
}

func literal(value *tuple.Column) *Expr { return &Expr{form: formValue, value: value} }

// fraction is a float literal. It keeps its digits, because beside a decimal it stands for exactly those.
func fraction(value float64, digits string) *Expr {
	return &Expr{form: formValue, name: digits, value: &tuple.Column{Type: tuple.Float, Floats: []float64{value}}}
}

func intValue(v int64) *tuple.Column { return &tuple.Column{Type: tuple.Int, Ints: []int64{v}} }

func stringValue(s string) *tuple.Column {
	return &tuple.Column{Type: tuple.String, Strings: []string{s}}
}
