package search

import (
	"slices"

	"github.com/weir/weir/plan/internal/joins"
)

// problem is all that the cost of a block's orders depends on. It has no names, values or code, so it can be sent.
type problem struct {
	Tables []table `json:"tables"`
	// KeyWidths has the bytes of a value of each key.
	KeyWidths []float64 `json:"keyWidths"`
	Shares    []share   `json:"shares,omitempty"`
	Platform  platform  `json:"platform"`
}

type table struct {
	Records float64 `json:"records"`
	// Width is the bytes of a record, without its keys.
	Width float64 `json:"width"`
	// Domains has the number of values of each key, or 0 if the table lacks it.
	Domains []float64 `json:"domains"`
	// Small is true if it is certain to be small enough for every task of a cluster to hold.
	Small bool `json:"small,omitempty"`
}

// share is a factor on the number of records of every join that has all of some tables.
type share struct {
	Tables joins.Set `json:"tables"`
	Share  float64   `json:"share"`
}

// size is that of a table or a join.
type size struct {
	records, width float64
	small          bool
}

// mostRecords keeps costs finite.
const mostRecords = 1e30

// newProblem takes, for each table, which of its fields are in use.
func newProblem(estimates []*estimate, used [][]bool, keys [][]joins.Column) *problem {
	p := &problem{KeyWidths: make([]float64, len(keys))}
	for i, e := range estimates {
		t, keyWidth := table{Records: max(e.records, 1), Domains: make([]float64, len(keys))}, 0.0
		for field, c := range e.columns {
			isKey := false
			for k, key := range keys {
				if slices.Contains(key, joins.Column{Table: i, Field: field}) {
					isKey, t.Domains[k], p.KeyWidths[k] = true, max(t.Domains[k], c.domain()), max(p.KeyWidths[k], c.width)
				}
			}
			if isKey {
				keyWidth += c.width
			} else if used[i][field] {
				t.Width += c.width
			}
		}
		t.Small = e.fromTap && e.unfiltered*(t.Width+keyWidth+entryBytes) <= largestBroadcast
		p.Tables = append(p.Tables, t)
	}
	for i := range p.Tables {
		p.allowForCompositeKey(estimates, i)
	}
	return p
}

// allowForCompositeKey undoes the assumption that keys are independent, where a table shares several with an earlier one.
// Together they most often name a record of the smaller table, and so have no more values than it has records.
func (p *problem) allowForCompositeKey(estimates []*estimate, later int) {
	for earlier := range later {
		product, largest := 1.0, 1.0
		for k, a := range p.Tables[earlier].Domains {
			if b := p.Tables[later].Domains[k]; a > 0 && b > 0 {
				product, largest = min(product*max(a, b), mostRecords), max(largest, a, b)
			}
		}
		if together := max(largest, min(estimates[earlier].unfiltered, estimates[later].unfiltered)); together < product {
			p.Shares = append(p.Shares, share{Tables: joins.Only(earlier) | joins.Only(later), Share: product / together})
			return
		}
	}
}

// size estimates the join of some tables, which is the same in any order. Of two domains of a key, the smaller is taken
// to lie within the larger.
func (p *problem) size(tables joins.Set) size {
	s, least := size{records: 1, small: tables.Len() == 1 && p.Tables[tables.First()].Small}, make([]float64, len(p.KeyWidths))
	for i := range tables.All() {
		t := &p.Tables[i]
		s.records, s.width = s.records*t.Records, s.width+t.Width
		for k, domain := range t.Domains {
			switch {
			case domain == 0:
			case least[k] == 0:
				least[k], s.width = domain, s.width+p.KeyWidths[k]
			default:
				s.records, least[k] = s.records/max(least[k], domain), min(least[k], domain)
			}
		}
	}
	for _, factor := range p.Shares {
		if tables.Len() > 1 && tables.Covers(factor.Tables) {
			s.records *= factor.Share
		}
	}
	s.records = min(max(s.records, 1), mostRecords)
	return s
}

// cost returns that of all of an order's joins.
func (p *problem) cost(order *joins.Tree) (total float64) {
	for join := range order.Joins() {
		total += p.Platform.cost(p.size(join.Left.Tables), p.size(join.Right.Tables), p.size(join.Tables))
	}
	return total
}

// narrowing returns the cost of a semi or anti join of two tables as it is, and with its right side narrowed first.
func (p *problem) narrowing(hasCondition bool) (before, after float64) {
	byKeys := problem{Tables: p.Tables, KeyWidths: p.KeyWidths}
	left, right := p.size(joins.Only(0)), p.size(joins.Only(1))
	matched := size{records: min(byKeys.size(joins.Every(2)).records, right.records), width: right.width}
	held := matched
	if !hasCondition {
		held.records = min(matched.records, left.records)
		after = platform{}.cost(matched, held, held)
	}
	// The left side is stored until the right is complete.
	after += p.Platform.cost(right, left, matched) + build(left) + p.Platform.cost(left, held, left)
	return p.Platform.cost(left, right, left), after
}

// links has, for each table, the others with which it shares a key.
type links []joins.Set

func (p *problem) links() links {
	all := make(links, len(p.Tables))
	for k := range p.KeyWidths {
		var sharing joins.Set
		for i, t := range p.Tables {
			if t.Domains[k] > 0 {
				sharing |= joins.Only(i)
			}
		}
		for i := range sharing.All() {
			all[i] |= sharing &^ joins.Only(i)
		}
	}
	return all
}

// of returns the tables that share a key with one of some.
func (l links) of(tables joins.Set) (linked joins.Set) {
	for i := range tables.All() {
		linked |= l[i]
	}
	return linked
}

// reach returns the tables among some to which keys lead from one of them.
func (l links) reach(from int, among joins.Set) joins.Set {
	reached := joins.Only(from)
	for fresh := reached; fresh != 0 && reached != among; reached |= fresh {
		fresh = l.of(fresh) & among &^ reached
	}
	return reached
}
