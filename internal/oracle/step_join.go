package oracle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/expr"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// Join matches records with those of another source or pipe. Its members are as in [weir.On].
type Join struct {
	With        string
	Kind        plan.JoinKind
	By, RightBy []string
	Prefix      string
	Where       *Expr
	NullsMatch  bool
	Strategy    plan.Strategy
}

func (o Join) others() []string { return []string{o.With} }

func (o Join) is(kinds ...plan.JoinKind) bool { return slices.Contains(kinds, o.Kind) }

func (o Join) right() side {
	if o.RightBy == nil {
		return side{by: o.By, prefix: o.Prefix, shared: true}
	}
	return side{by: o.RightBy, prefix: o.Prefix}
}

// side is how one input's fields get into the result of a join.
type side struct {
	by     []string
	prefix string
	// shared is set if its keys appear only once for all sides.
	shared bool
}

func (d side) kept(in *stream) []string {
	if d.shared {
		return without(in.fields.Names(), d.by...)
	}
	return in.fields.Names()
}

func (d side) fields(in *stream, keyTypes []tuple.Type) tuple.Fields {
	require(slices.Equal(pick(in.fields, d.by).Types(), keyTypes))
	return mapped(pick(in.fields, d.kept(in)), func(f tuple.Field) tuple.Field { return tuple.Field{Name: d.prefix + f.Name, Type: f.Type} })
}

func (d side) needs(in *stream, used []string) []string {
	return append(filtered(d.kept(in), func(name string) bool { return slices.Contains(used, d.prefix+name) }), d.by...)
}

// joinTo returns a new record with this side's values after those so far.
func (d side) joinTo(sofar Record, in *stream, r Record) Record {
	joined := make(Record, len(sofar)+len(in.used))
	maps.Copy(joined, sofar)
	for _, name := range in.used {
		if !d.shared || !slices.Contains(d.by, name) {
			joined[d.prefix+name] = r[name]
		} else if joined[name] == nil {
			joined[name] = r[name]
		}
	}
	return d.withKeysOut(joined)
}

// withKeysOut changes shared keys to how keys come out.
func (d side) withKeysOut(r Record) Record {
	if d.shared {
		maps.Copy(r, r.asKey(d.by))
	}
	return r
}

func (o Join) paired(in []*stream) tuple.Fields {
	return slices.Concat(in[0].fields, o.right().fields(in[1], pick(in[0].fields, o.By).Types()))
}

func (o Join) fields(in []*stream) tuple.Fields {
	paired := o.paired(in)
	_, clashes := paired.Repeated()
	require(o.is(weir.CrossJoin) == (len(o.By) == 0) && (o.Where == nil || !clashes))
	if o.Where.check(paired); o.is(weir.SemiJoin, weir.AntiJoin) {
		return in[0].fields
	}
	return paired
}

func (o Join) needs(in []*stream, used []string) [][]string {
	left := slices.Concat(used, o.Where.reads(), o.By)
	if o.is(weir.SemiJoin, weir.AntiJoin) {
		used = nil
	}
	return [][]string{left, o.right().needs(in[1], slices.Concat(used, o.Where.reads()))}
}

func (o Join) interpret(s *stage) {
	right, rights := o.right(), s.in[1].rows
	candidates := map[string][]int{}
	for i, r := range rights {
		if key := r.key(right.by); o.NullsMatch || !r.hasNull(right.by) {
			candidates[key] = append(candidates[key], i)
		}
	}
	matched, tried := map[int]bool{}, 0
	others := mapped(s.in[0].rows, func(l row) []int { return candidates[l.key(o.By)] })
	for _, some := range others {
		tried += len(some)
	}
	s.afford(tried)
	for at, l := range s.in[0].rows {
		left := l.only(s.needed)
		pairs, partners, good := o.match(s.in[1], left, others[at])
		if !good {
			s.reject(left)
			continue
		}
		for _, i := range partners {
			matched[i] = true
		}
		switch {
		case o.is(weir.SemiJoin, weir.AntiJoin):
			pairs = keptIf(o.is(weir.SemiJoin) == (len(pairs) > 0), left)
		case len(pairs) == 0:
			pairs = keptIf(o.is(weir.LeftJoin, weir.OuterJoin), right.withKeysOut(left))
		}
		for _, pair := range pairs {
			s.emit(pair, 0)
		}
	}
	for i, r := range rights {
		if !matched[i] && o.is(weir.RightJoin, weir.OuterJoin) {
			s.emit(right.joinTo(nil, s.in[1], r.Record).only(without(s.used, without(s.in[0].fields.Names(), o.By...)...)), 0)
		}
	}
}

// match returns the pairs of a left record with those candidates that meet the condition, and their places.
func (o Join) match(right *stream, left Record, candidates []int) (pairs []Record, partners []int, good bool) {
	for _, i := range candidates {
		pair, meets := o.right().joinTo(left, right, right.rows[i].Record), Value(true)
		if o.Where != nil {
			if meets, good = o.Where.evaluate(pair); !good {
				return nil, nil, false
			}
		}
		if meets == true {
			pairs, partners = append(pairs, pair), append(partners, i)
		}
	}
	return pairs, partners, true
}

func (o Join) build(p *weir.Pipe, b *builder) *weir.Pipe {
	on := weir.On{By: o.By, RightBy: o.RightBy, Kind: o.Kind, Prefix: o.Prefix, NullsMatch: o.NullsMatch, Strategy: cmp.Or(b.strategy, o.Strategy)}
	if o.Where != nil {
		on.Where = expr.From(o.Where.String())
	}
	return p.Join(b.pipes[o.With], on)
}

// Side is one input of a CoGroup, as in [weir.Side].
type Side struct {
	// From is empty for the first side, which is the pipe itself.
	From     string
	By       []string
	Optional bool
	Prefix   string
}

// CoGroup joins any number of sides. With Hash it is a [weir.HashJoin].
type CoGroup struct {
	Sides []Side
	Hash  bool
}

func (o CoGroup) others() []string { return mapped(o.Sides[1:], func(d Side) string { return d.From }) }

func (o CoGroup) side(i int) side {
	differ := slices.ContainsFunc(o.Sides, func(d Side) bool { return !slices.Equal(d.By, o.Sides[0].By) })
	return side{by: o.Sides[i].By, prefix: o.Sides[i].Prefix, shared: !differ}
}

func (o CoGroup) fields(in []*stream) tuple.Fields {
	fields := in[0].fields
	for i := 1; i < len(in); i++ {
		fields = slices.Concat(fields, o.side(i).fields(in[i], pick(in[0].fields, o.Sides[0].By).Types()))
	}
	return fields
}

func (o CoGroup) needs(in []*stream, used []string) (needed [][]string) {
	for i := range in {
		needed = append(needed, o.side(i).needs(in[i], used))
	}
	return needed
}

// coGroups returns each side's records for each key. A key with a null belongs to one side alone.
func coGroups(in []*stream, sides []Side) (groups [][][]row) {
	places := map[string]int{}
	for i, d := range sides {
		for _, group := range groupsOf(in[i].rows, d.By) {
			key := group[0].key(d.By)
			if _, seen := places[key]; !seen || group[0].hasNull(d.By) {
				places[key], groups = len(groups), append(groups, make([][]row, len(sides)))
			}
			groups[places[key]][i] = group
		}
	}
	return groups
}

func (o CoGroup) interpret(s *stage) {
	for _, group := range coGroups(s.in, o.Sides) {
		o.combine(s, Record{}, group, 0)
	}
}

// combine emits every choice of one record from each side, from the next side on.
func (o CoGroup) combine(s *stage, sofar Record, group [][]row, next int) {
	for i, rows := range group {
		if len(rows) == 0 && !o.Sides[i].Optional {
			return
		}
	}
	if next == len(group) {
		s.emit(sofar, 0)
		return
	}
	if len(group[next]) == 0 {
		o.combine(s, sofar, group, next+1)
	}
	for _, r := range group[next] {
		o.combine(s, o.side(next).joinTo(sofar, s.in[next], r.Record), group, next+1)
	}
}

func (b *builder) sides(p *weir.Pipe, sides []Side) []weir.Side {
	return mapped(sides, func(d Side) weir.Side {
		return weir.Side{Pipe: cmp.Or(b.pipes[d.From], p), By: d.By, Optional: d.Optional, Prefix: d.Prefix}
	})
}

func (o CoGroup) build(p *weir.Pipe, b *builder) *weir.Pipe {
	sides := b.sides(p, o.Sides)
	if b.strategy == plan.Hash || o.Hash && b.strategy != plan.CoGroup {
		return weir.HashJoin(sides[0], sides[1:]...)
	}
	return weir.CoGroup(sides[0], sides[1:]...)
}
