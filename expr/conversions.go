package expr

import (
	"errors"
	"fmt"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

var conversionFunctions = family{
	"string": conversion(tuple.String),
	"int":    conversion(tuple.Int),
	"float":  conversion(tuple.Float),
	"bool":   conversion(tuple.Bool),
	"bytes":  conversion(tuple.Bytes),
	"json":   conversion(tuple.JSON),
	"decimal": {
		usage: "decimal(x, precision, scale)", takes: []parameter{anyValue, anInt, anInt},
		checksConstants: true, bind: bindDecimal,
	},
	"date": {
		usage: "date(x) or date(t, zone)", takes: []parameter{anyValue, aString}, optional: 1,
		checksConstants: true, bind: bindDate,
	},
	"time": {
		usage: "time(x) or time(x, zone)", takes: []parameter{anyValue, aString}, optional: 1,
		checksConstants: true, bind: bindTime,
	},
}

func conversion(t tuple.Type) function {
	return function{
		usage: t.String() + "(x)", takes: []parameter{anyValue}, checksConstants: true,
		bind: func(args []*node) (*node, error) { return cast(args[0], tuple.Declaration{Type: t}) },
	}
}

// cast is the node that converts x as the cast step would.
func cast(x *node, to tuple.Declaration) (*node, error) {
	probe, err := newCaster(x.typ, to, text.InExpression)
	if err != nil {
		return nil, err
	}
	if len(probe.stages) == 0 {
		return x, nil
	}
	n := derive(to.Type, []*node{x}, func(n *node) evaluation {
		input := x.start()
		caster, _ := newCaster(x.typ, to, text.InExpression) // the probe has shown that it works
		var own tuple.Faults
		var needed tuple.Column
		var nulls []bool
		return func(s scope) *tuple.Column {
			needed = *input(s)
			needed.Nulls = append(nulls[:0], needed.Nulls...)
			addNulls(&needed, s.unneeded)
			nulls = needed.Nulls
			own.Reset()
			out := caster.Cast(&needed, &own)
			for _, fault := range own.All() {
				s.faults.Add(fault.Row, fmt.Errorf("%s: %w", n.source.brief(), fault.Err))
			}
			return out
		}
	})
	n.costly = true
	return n.failingIf(probe.CanFail() && !x.alwaysNull()), nil
}

func (n *node) alwaysNull() bool { return n.constant != nil && !n.known() }

func bindDecimal(args []*node) (*node, error) {
	precision, scale := args[1], args[2]
	if !precision.known() || !scale.known() {
		return nil, errors.New("the precision and scale are part of the type, so they must be constants")
	}
	p, s := precision.constant.Ints[0], scale.constant.Ints[0]
	if p < 1 || p > tuple.MaxPrecision || s < 0 || s > p {
		return nil, fmt.Errorf("the precision must be from 1 to %d, and the scale from 0 to the precision", tuple.MaxPrecision)
	}
	return cast(exactly(args[0]), tuple.Declaration{Type: tuple.Decimal(uint8(p), uint8(s))})
}

func bindDate(args []*node) (*node, error) {
	switch {
	case isInstant(args[0].typ):
		return calendarPart(tuple.Date, func(days int64) int64 { return days })(args)
	case len(args) == 2:
		return nil, errors.New("only a time falls on a date that depends on the zone: write date(time(x), zone), or leave the zone out")
	}
	return cast(args[0], tuple.Declaration{Type: tuple.Date})
}

func bindTime(args []*node) (*node, error) {
	x, to := args[0], tuple.Declaration{Type: tuple.Time}
	switch {
	case len(args) == 1:
		return cast(x, to)
	case isInstant(x.typ):
		return inZone(tuple.Time, args, 1, func(f *frame, row int, zone *text.Zone) error {
			f.out.Ints[row] = instantAt(f.args[0], row, zone)
			return nil
		})
	case args[1].known():
		to.Zone = args[1].constant.Strings[0]
		return cast(x, to)
	case x.typ != tuple.String && x.typ != tuple.JSON:
		return cast(x, to)
	}
	written, err := cast(x, tuple.Declaration{Type: tuple.String})
	if err != nil {
		return nil, err
	}
	return readTimes([]*node{implied(x, written), constant(stringValue(""), literal(stringValue(""))), args[1]})
}
