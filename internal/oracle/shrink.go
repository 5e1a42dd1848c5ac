package oracle

import (
	"maps"
	"slices"
)

// Shrink returns the smallest part of a case that it finds for which fails is still true.
// It asks only about cases that have one right result.
func Shrink(c *Case, fails func(*Case, *Expected) bool) *Case {
	s := &shrinker{best: c, fails: fails, shrunk: true}
	for s.shrunk {
		s.shrunk = false
		s.sinks()
		s.records()
		s.steps()
		s.fields()
	}
	return s.best
}

type shrinker struct {
	best   *Case
	fails  func(*Case, *Expected) bool
	shrunk bool
}

// try keeps a change to a copy of the best case, if that still fails.
func (s *shrinker) try(change func(c *Case)) bool {
	c := s.best.pruned()
	change(c)
	c = c.pruned()
	if want, err := c.Interpret(); err != nil || !s.fails(c, want) {
		return false
	}
	s.best, s.shrunk = c, true
	return true
}

func removed[T any](all []T, from, to int) []T { return slices.Concat(all[:from], all[to:]) }

func (s *shrinker) sinks() {
	for i := len(s.best.Sinks) - 1; i >= 0 && len(s.best.Sinks) > 1; i-- {
		s.try(func(c *Case) { c.Sinks = removed(c.Sinks, i, i+1) })
	}
	for i := 0; i < len(s.best.Pipes)-1; i++ {
		s.try(func(c *Case) { c.Sinks = []Sink{{From: c.Pipes[i].Name}} })
	}
	for _, name := range slices.Sorted(maps.Keys(s.best.Traps)) {
		s.try(func(c *Case) { delete(c.Traps, name) })
	}
}

func (s *shrinker) records() {
	for i := range s.best.Sources {
		for size := len(s.best.Sources[i].Records); size > 0; size /= 2 {
			for at := len(s.best.Sources[i].Records) - size; at >= 0; at -= size {
				s.try(func(c *Case) { c.Sources[i].Records = removed(c.Sources[i].Records, at, at+size) })
			}
		}
	}
}

// steps makes one change to each pipe at most, as a change may remove other pipes.
func (s *shrinker) steps() {
	for _, name := range slices.Backward(mapped(s.best.Pipes, func(p Pipe) string { return p.Name })) {
		if at := slices.IndexFunc(s.best.Pipes, func(p Pipe) bool { return p.Name == name }); at >= 0 {
			_ = slices.ContainsFunc(s.best.Pipes[at].simpler(), func(p Pipe) bool { return s.try(func(c *Case) { c.Pipes[at] = p }) })
		}
	}
}

func (s *shrinker) fields() {
	for i, source := range s.best.Sources {
		for _, name := range source.Fields.Names() {
			s.try(func(c *Case) {
				kept := without(c.Sources[i].Fields.Names(), name)
				c.Sources[i].Fields = pick(source.Fields, kept)
				c.Sources[i].Records = mapped(source.Records, func(r Record) Record {
					if r == nil {
						return nil
					}
					return r.only(kept)
				})
			})
		}
	}
}

// shorter returns the lists that lack one element, unless that would leave fewer than least.
func shorter[T any](all []T, least int) (lists [][]T) {
	for i := len(all) - 1; i >= 0 && len(all) > least; i-- {
		lists = append(lists, removed(all, i, i+1))
	}
	return lists
}

func (p Pipe) simpler() (pipes []Pipe) {
	for _, steps := range shorter(p.Steps, 0) {
		pipes = append(pipes, Pipe{p.Name, p.From, p.Union, steps})
	}
	for _, from := range shorter(p.From, 1) {
		pipes = append(pipes, Pipe{p.Name, from, p.Union, p.Steps})
	}
	for i, step := range p.Steps {
		for _, other := range simplerSteps(step) {
			pipes = append(pipes, Pipe{p.Name, p.From, p.Union, slices.Concat(p.Steps[:i], []Step{other}, p.Steps[i+1:])})
		}
	}
	return pipes
}

func simplerSteps(step Step) (steps []Step) {
	switch o := step.(type) {
	case Keep:
		return mapped(shorter(o.Names, 1), func(names []string) Step { return Keep{names, o.Drop} })
	case Sort:
		return mapped(shorter(o.By, 1), func(by []string) Step { return Sort{by} })
	case Unique:
		return mapped(shorter(o.By, 1), func(by []string) Step { return Unique{by} })
	case Take:
		return mapped(o.simpler(), func(g Grouping) Step { return Take{g, o.N} })
	case MapGroups:
		return mapped(o.simpler(), func(g Grouping) Step { return MapGroups{g} })
	case Group:
		steps = mapped(shorter(o.Aggregates, 1), func(fewer []Aggregate) Step { return Group{o.Mode, o.Grouping, fewer} })
		return append(steps, mapped(o.simpler(), func(g Grouping) Step { return Group{o.Mode, g, o.Aggregates} })...)
	case CoGroup:
		return mapped(shorter(o.Sides[1:], 1), func(others []Side) Step { return CoGroup{append(o.Sides[:1:1], others...), o.Hash} })
	case Join:
		if o.Where != nil {
			o.Where = nil
			return []Step{o}
		}
	}
	return nil
}

func (g Grouping) simpler() []Grouping {
	fewerKeys := mapped(shorter(g.By, 0), func(by []string) Grouping { return Grouping{by, g.Sort} })
	return append(fewerKeys, mapped(shorter(g.Sort, 0), func(order []string) Grouping { return Grouping{g.By, order} })...)
}
