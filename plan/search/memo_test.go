package search

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weir/weir/plan/internal/joins"
)

// shapes give the earlier tables with which one shares a key.
var shapes = map[string]func(r *rand.Rand, table int) []int{
	"chain":     func(_ *rand.Rand, table int) []int { return []int{table - 1} },
	"star":      func(*rand.Rand, int) []int { return []int{0} },
	"snowflake": func(r *rand.Rand, table int) []int { return []int{r.IntN(table) / 2} },
	"cycles":    func(r *rand.Rand, table int) []int { return []int{r.IntN(table), r.IntN(table)} },
	"clique":    func(r *rand.Rand, table int) []int { return r.Perm(table) },
}

// randomProblem returns one with the order in which its tables are numbered.
func randomProblem(seed uint64, shape string, tables int) (*problem, *joins.Tree) {
	r := rand.New(rand.NewPCG(seed, 0))
	p, written := &problem{Platform: platform{Shuffles: seed%3 > 0, Broadcasts: seed%3 > 1}}, joins.Leaf(0)
	for range tables {
		p.Tables = append(p.Tables, table{Records: math.Pow(10, 2+5*r.Float64()), Width: 40 * r.Float64(), Small: r.IntN(2) == 0})
	}
	for later := 1; later < tables; later++ {
		written = joins.Join(written, joins.Leaf(later))
		for i, earlier := range shapes[shape](r, later) {
			p.KeyWidths = append(p.KeyWidths, 8)
			domain := 1 + r.Float64()
			if i == 0 {
				domain = p.Tables[later].Records * (0.5 + 2*r.Float64())
			}
			for t := range p.Tables {
				p.Tables[t].Domains = append(p.Tables[t].Domains, map[bool]float64{true: domain}[t == earlier || t == later])
			}
		}
	}
	return p, written
}

// allOrders lists every tree in which each join has a key.
func allOrders(l links, tables joins.Set) (orders []*joins.Tree) {
	if tables.Len() == 1 {
		return []*joins.Tree{joins.Leaf(tables.First())}
	}
	for left := (tables - 1) & tables; left != 0; left = (left - 1) & tables {
		if right := tables &^ left; l.of(left)&right != 0 {
			rights := allOrders(l, right)
			for _, a := range allOrders(l, left) {
				for _, b := range rights {
					orders = append(orders, joins.Join(a, b))
				}
			}
		}
	}
	return orders
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-9*a }

func TestEachOrderIsInOnePartAndTheSearchFindsEachPartsBest(t *testing.T) {
	for shape := range shapes {
		for seed := range uint64(8) {
			p, written := randomProblem(seed, shape, 3+int(seed)%4)
			parts := p.links().carve([]int{1, 2, 3, 9}[seed/2])
			least := slices.Repeat([]float64{math.Inf(1)}, len(parts))
			for _, order := range allOrders(p.links(), written.Tables) {
				at := slices.IndexFunc(parts, func(within part) bool { return within.has(order) })
				if at < 0 || slices.ContainsFunc(parts[at+1:], func(within part) bool { return within.has(order) }) {
					t.Fatalf("%s %d: %s is not in exactly one of %v", shape, seed, order, parts)
				}
				least[at] = min(least[at], p.cost(order))
			}
			for i, within := range parts {
				found := explore(t.Context(), p, written, within, DefaultBudget)
				if !within.has(within.example(p.links())) || !found.finished || !within.has(found.order) || !isClose(p.cost(found.order), least[i]) {
					t.Errorf("%s %d, part %v: found %s at %g, but the best costs %g", shape, seed, within, found.order, p.cost(found.order), least[i])
				}
			}
		}
	}
}

func TestEachSplitIsCostedOnce(t *testing.T) {
	const n = 9
	for shape, want := range map[string]int{"chain": (n*n*n - n) / 6, "star": (n - 1) << (n - 2), "clique": (19683+1)/2 - 1<<n} {
		p, written := randomProblem(1, shape, n)
		if found := explore(t.Context(), p, written, nil, DefaultBudget); found.steps != want {
			t.Errorf("a %s took %d steps, not %d", shape, found.steps, want)
		}
	}
}

func TestALargerBudgetNeverGivesADearerPlan(t *testing.T) {
	for shape := range shapes {
		for _, tables := range []int{12, joins.MostTables} {
			if shape == "clique" {
				tables = min(tables, 24) // It has a key for each pair of tables, which makes each step slow.
			}
			p, written := randomProblem(2, shape, tables)
			before := p.cost(written)
			for _, budget := range []int{0, 10, 200} {
				found := explore(t.Context(), p, written, nil, budget)
				cost := p.cost(found.order)
				if found.finished || found.steps != budget || found.order.Tables != written.Tables || !(cost <= before*(1+1e-9)) {
					t.Errorf("%s of %d with %d steps: %+v costs %g, after %g", shape, tables, budget, found, cost, before)
				}
				before = cost
			}
		}
	}
}

func TestASearchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, written := randomProblem(1, "star", 40)
	if found := explore(ctx, p, written, nil, math.MaxInt); found.finished {
		t.Error("it claims to have finished")
	}
}

// BenchmarkParts times the largest part of a search, which is what a grid with a core for each planner waits for.
func BenchmarkParts(b *testing.B) {
	for _, shape := range []string{"star", "clique"} {
		p, written := randomProblem(0, shape, 14)
		for _, planners := range []int{1, 2, 3, 4, 8, 9, 16, 27} {
			var largest part
			most := 0
			b.Run(fmt.Sprintf("%s/%d", shape, planners), func(b *testing.B) {
				for _, within := range p.links().carve(planners) {
					if steps := explore(b.Context(), p, written, within, DefaultBudget).steps; steps > most {
						largest, most = within, steps
					}
				}
				for b.Loop() {
					explore(b.Context(), p, written, largest, DefaultBudget)
				}
				b.ReportMetric(float64(most), "steps")
			})
		}
	}
}
