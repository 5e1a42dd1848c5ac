package oracle

import (
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/tuple"
)

// passing is part of each step that keeps its input's fields.
type passing struct{}

func (passing) fields(in []*stream) tuple.Fields            { return in[0].fields }
func (passing) needs(_ []*stream, used []string) [][]string { return [][]string{used} }

// unbuilt is part of the steps that stand for the rest of a case, such as its sources.
type unbuilt struct{}

func (unbuilt) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p }

type reading struct{ Source }

func (r reading) fields([]*stream) tuple.Fields       { return r.Fields }
func (reading) needs([]*stream, []string) [][]string  { return nil }
func (reading) build(*weir.Pipe, *builder) *weir.Pipe { return nil }

func (r reading) interpret(s *stage) {
	for i, record := range r.Records {
		if isReadable(record, s.used) {
			s.emit(record.only(s.used), 0)
		} else {
			s.losses = append(s.losses, loss{record: Record{"line": int64(i + 1)}})
		}
	}
}

func isReadable(r Record, used []string) bool {
	return r != nil && !slices.ContainsFunc(used, func(name string) bool { return r[name] == Unreadable{} })
}

type writing struct {
	passing
	unbuilt
	sink Sink
}

func (w writing) interpret(s *stage) {
	notNull := w.sink.NotNull
	require(notNull == "" || s.uses(notNull))
	s.each(func(r Record) ([]Record, bool) { return []Record{r}, notNull == "" || r[notNull] != nil })
	if by := w.sink.ClusterBy; len(by) > 0 {
		checkOrder(s.fields, by)
		const rank = "rank in the cluster"
		ranked := mapped(s.rows, func(r row) row { return row{Record: r.with(rank, int64(r.rank))} })
		s.rows = sorted(ranked, slices.Concat(by, []string{rank}))
	}
}

type merging struct {
	unbuilt
	union bool
}

func (m merging) fields(in []*stream) (all tuple.Fields) {
	for _, one := range in {
		for _, f := range one.fields {
			require(all.Index(f.Name) < 0 || typeOf(all, f.Name) == f.Type)
			all = withField(all, f.Name, f.Type)
		}
	}
	require(m.union || !slices.ContainsFunc(in, func(one *stream) bool { return len(one.fields) < len(all) }))
	return all
}

func (merging) needs(in []*stream, used []string) [][]string {
	return slices.Repeat([][]string{used}, len(in))
}

func (merging) interpret(s *stage) {
	for _, in := range s.in {
		names := in.fields.Names()
		for _, r := range in.rows {
			if len(s.in) > 1 {
				r = row{Record: r.only(names)}
			}
			s.emit(r.Record, r.rank)
		}
	}
}

// Checkpoint passes every record on.
type Checkpoint struct {
	passing
	Name string
}

func (Checkpoint) interpret(s *stage)                          { s.rows = s.in[0].rows }
func (c Checkpoint) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Checkpoint(c.Name) }

// Sort is a total order.
type Sort struct{ By []string }

func (o Sort) fields(in []*stream) tuple.Fields {
	checkOrder(in[0].fields, o.By)
	return in[0].fields
}

func checkOrder(fields tuple.Fields, order []string) {
	require(!slices.Contains(pick(fields, sortFields(order)).Types(), tuple.JSON))
}

func (o Sort) needs(_ []*stream, used []string) [][]string {
	return [][]string{slices.Concat(used, sortFields(o.By))}
}

func (o Sort) interpret(s *stage)                        { s.rows, s.streaming = sorted(s.in[0].rows, o.By), false }
func (o Sort) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Sort(o.By...) }

// sorted ranks each row by how many come strictly before it.
func sorted(rows []row, order []string) []row {
	rows = slices.SortedFunc(slices.Values(rows), func(a, b row) int { return compareBy(order, a.Record, b.Record) })
	for i := range rows {
		if rows[i].rank = i; i > 0 && compareBy(order, rows[i-1].Record, rows[i].Record) == 0 {
			rows[i].rank = rows[i-1].rank
		}
	}
	return rows
}

// Limit gives the first N records.
type Limit struct {
	passing
	N int
}

func (l Limit) interpret(s *stage) {
	if l.N <= len(s.in[0].rows) && s.streaming || l.N == 0 && s.lossy {
		giveUp("bad records beyond a limit may go unseen")
	}
	s.rows = leading(s.in[0].rows, l.N, s.used)
}

func (l Limit) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Limit(int64(l.N)) }

// leading returns the first n rows, provided that it makes no difference how ties are ordered.
func leading(rows []row, n int, used []string) []row {
	if n >= len(rows) {
		return rows
	}
	if n > 0 && rows[n-1].rank == rows[n].rank {
		requireTiesAlike(filtered(rows, func(r row) bool { return r.rank == rows[n].rank }), used)
	}
	return rows[:n]
}

func requireTiesAlike(rows []row, names []string) {
	for i := 1; i < len(rows); i++ {
		if rows[i-1].rank == rows[i].rank && rows[i-1].identity(names) != rows[i].identity(names) {
			giveUp("the result depends on the order among ties")
		}
	}
}
