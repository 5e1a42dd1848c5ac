package expr

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/tuple"
)

// function is one entry of the table of functions or of operators.
type function struct {
	// usage shows a call, for the message about a wrong number of arguments.
	usage string
	// takes says what each argument may be, and optional how many of the last may be left out.
	// An operator that checks its own operands has none.
	takes    []parameter
	optional int
	// checksConstants makes a constant that the function cannot read a mistake in the flow, not a bad record.
	checksConstants bool
	bind            func(args []*node) (*node, error)
}

type family map[string]function

var (
	functions = join(numberFunctions, roundingFunctions, stringFunctions, patternFunctions, timeFunctions, conversionFunctions)
	operators = join(arithmeticOperators, comparisonOperators(), logicOperators, stringOperators, patternOperators, jsonOperators)
)

func join(families ...family) family {
	all := family{}
	for _, f := range families {
		maps.Copy(all, f)
	}
	return all
}

func lookUp(e *Expr) (function, error) {
	table := functions
	if e.form == formOperator {
		table = operators
	}
	f, ok := table[e.name]
	if !ok {
		return f, unknownFunction(e.name)
	}
	return f, nil
}

// parameter is the types that an argument may have, or none if it may have any. A nil takes the first.
type parameter struct {
	description string
	types       []tuple.Type
}

var (
	aString   = parameter{"a string", []tuple.Type{tuple.String}}
	anInt     = parameter{"an int", []tuple.Type{tuple.Int}}
	aBool     = parameter{"a bool", []tuple.Type{tuple.Bool}}
	aNumber   = parameter{"a number", []tuple.Type{tuple.Int, tuple.Float, tuple.Decimal(tuple.MaxPrecision, 0)}}
	aTime     = parameter{"a time or a date", []tuple.Type{tuple.Time, tuple.Date}}
	anyValue  = parameter{}
	textOrRaw = parameter{"a string or bytes", []tuple.Type{tuple.String, tuple.Bytes}}
)

// accept returns arg if it fits, with a type if it was nil.
func (p parameter) accept(arg *node) (*node, error) {
	if p.types == nil {
		return arg.orNull(tuple.String), nil
	}
	arg = arg.orNull(p.types[0])
	if slices.ContainsFunc(p.types, func(t tuple.Type) bool { return t.Kind == arg.typ.Kind }) {
		return arg, nil
	}
	advice := conversionAdvice(arg, p.types[0])
	if advice == "" && p.types[0] == tuple.String {
		advice = fmt.Sprintf(": write string(%s)", arg.source.brief())
	}
	return nil, fmt.Errorf("%s is not %s%s", arg.describe(), p.description, advice)
}

func (f function) apply(args []*node) (*node, error) {
	if f.takes == nil {
		return f.bind(args)
	}
	if len(args) > len(f.takes) || len(args) < len(f.takes)-f.optional {
		return nil, fmt.Errorf("wrong number of arguments: write %s", f.usage)
	}
	for i := range args {
		var err error
		if args[i], err = f.takes[i].accept(args[i]); err != nil {
			return nil, err
		}
	}
	return f.bind(args)
}
