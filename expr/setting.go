package expr

import (
	"strings"

	"github.com/weir/weir/tuple"
)

// mostCompiled bounds the memory of a setting that differs from record to record.
const mostCompiled = 1024

// setting is a string argument that must be compiled before use: a pattern, a format or a zone.
// It is usually a constant, and then it is checked once, when the expression is bound.
type setting[T any] struct {
	// position is the argument's. An optional one that was left out counts as "".
	position int
	compile  func(string) (T, error)
	varies   bool
}

func bindSetting[T any](args []*node, position int, compile func(string) (T, error)) (s setting[T], err error) {
	s = setting[T]{position: position, compile: compile}
	if position < len(args) {
		s.varies = args[position].constant == nil
		if args[position].known() {
			_, err = compile(args[position].constant.Strings[0])
		}
	}
	return s, err
}

// compiled is one goroutine's cache of a setting's values.
type compiled[T any] struct {
	setting[T]
	fixed bool
	value T
	seen  map[string]outcome[T]
}

type outcome[T any] struct {
	value T
	err   error
}

func (s setting[T]) start() *compiled[T] {
	return &compiled[T]{setting: s, seen: map[string]outcome[T]{}}
}

// at returns the setting for a row that is not null.
func (c *compiled[T]) at(f *frame, row int) (T, error) {
	if c.fixed {
		return c.value, nil
	}
	return c.find(f, row)
}

func (c *compiled[T]) find(f *frame, row int) (T, error) {
	written := ""
	if c.position < len(f.args) {
		written = f.args[c.position].Strings[row]
	}
	o, ok := c.seen[written]
	if !ok {
		if len(c.seen) == mostCompiled {
			clear(c.seen)
		}
		kept := strings.Clone(written)
		o.value, o.err = c.compile(kept)
		c.seen[kept] = o
	}
	c.value, c.fixed = o.value, !c.varies && o.err == nil
	return o.value, o.err
}

// withSetting binds a function that has one setting among its args.
func withSetting[T any](
	t tuple.Type, args []*node, position int, compile func(string) (T, error), run func(f *frame, row int, value T) error,
) (*node, error) {
	s, err := bindSetting(args, position, compile)
	if err != nil {
		return nil, err
	}
	return byRowWithState(t, func() rowKernel {
		cache := s.start()
		return func(f *frame, row int) error {
			value, err := cache.at(f, row)
			if err != nil {
				return err
			}
			return run(f, row, value)
		}
	}, args...).failingIf(s.varies), nil
}
