package exec

import (
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// fate is what has become of a left record.
type fate uint8

const (
	lone fate = iota
	partnered
	spoilt // the condition was bad for one of its pairs
)

// pass is a way to go through the pairs whose keys match.
type pass uint8

const (
	// checking finds the left records that are bad, before any of their pairs is given.
	checking pass = iota
	matching
	// padding is matching that also pairs each lone record with nulls, which keeps a batch in one piece.
	padding
)

// prober matches one worker's left records.
type prober struct {
	w         *worker
	of        *join
	planned   *plan.Join
	out       operator
	keys      *hashtable.Keys
	at        []uint32
	firsts    []int
	pairs     *pairs
	condition *expr.Evaluator
	// accepted holds the pairs that meet the condition, and some the left records that go on without a pair.
	accepted, some *tuple.Batch
	rows           []int32
	fates          []fate
	faults, bad    tuple.Faults
}

func newProber(w *worker, j *join, out operator) *prober {
	p := &prober{
		w: w, of: j, planned: &j.planned, out: out, keys: j.layout.NewKeys(j.seed), pairs: newPairs(j),
		accepted: tuple.NewBatch(j.element.Fields, j.element.Used), some: tuple.NewBatch(j.sides[left].shape.Fields, j.element.Needs[left]),
	}
	if j.planned.Condition != nil {
		p.condition = j.planned.Condition.NewEvaluator()
	}
	return p
}

func (p *prober) passes() []pass {
	if p.condition != nil && p.planned.Condition.CanFail() {
		return []pass{checking, matching}
	}
	return []pass{matching}
}

// join matches a batch with a table that has all of its possible partners.
func (p *prober) join(b *tuple.Batch, t *joinTable) error {
	p.fates = tuple.Resize(p.fates, b.Len)
	clear(p.fates)
	if kind := p.planned.Kind; p.condition == nil && kind.KeepsLeft() && kind.GivesPairs() {
		return p.probe(b, t, p.fates, padding)
	}
	for _, pass := range p.passes() {
		if err := p.probe(b, t, p.fates, pass); err != nil {
			return err
		}
	}
	return p.emitLeft(b, p.fates)
}

// eachNullKey calls do for each record that can match nothing.
func (p *prober) eachNullKey(b *tuple.Batch, do func(row int)) {
	if p.planned.NullsMatch {
		return
	}
	for _, key := range p.planned.LeftKeys {
		for row, null := range b.Columns[key].Nulls {
			if null {
				do(row)
			}
		}
	}
}

// setAside stores a batch for later, but for the records that can match nothing. They might be many, and one key.
func (p *prober) setAside(b *tuple.Batch, store operator) error {
	p.fates = tuple.Resize(p.fates, b.Len)
	for row := range p.fates {
		p.fates[row] = spoilt
	}
	p.eachNullKey(b, func(row int) { p.fates[row] = lone })
	if !slices.Contains(p.fates, lone) {
		return store(b)
	}
	if err := p.emitLeft(b, p.fates); err != nil {
		return err
	}
	p.some.Gather(b, p.rowsWith(p.fates, spoilt))
	return store(p.some)
}

func (p *prober) rowsWith(fates []fate, wanted fate) []int32 {
	p.rows = p.rows[:0]
	for row, f := range fates {
		if f == wanted {
			p.rows = append(p.rows, int32(row))
		}
	}
	return p.rows
}

func (p *prober) probe(b *tuple.Batch, t *joinTable, fates []fate, how pass) error {
	p.keys.Seed = t.keys.Seed
	p.keys.Set(b, p.planned.LeftKeys)
	p.at = t.table.Find(p.keys, p.at)
	p.eachNullKey(b, func(row int) { p.at[row] = hashtable.Absent })
	if t.keysOnly {
		for row, at := range p.at {
			if at != hashtable.Absent {
				fates[row] = partnered
			}
		}
		return nil
	}
	// A left record that is bad, or that needs only one partner and has it, is settled.
	settled := spoilt
	if how != checking && !p.planned.Kind.GivesPairs() {
		settled = partnered
	}
	most, pairs := max(p.w.run.job.BatchSize, b.Len), p.pairs
	pairs.reset()
	p.firsts = t.firstEntries(p.firsts, p.at)
	for row, entry := range p.firsts {
		if entry == 0 && how != padding {
			continue
		}
		for fates[row] < settled {
			if len(pairs.lefts) == most {
				if err := p.settle(b, t, fates, how); err != nil {
					return err
				}
			}
			pairs.add(row, entry)
			if entry = t.nextInChain(entry); entry == 0 {
				break
			}
		}
	}
	return p.settle(b, t, fates, how)
}

// settle deals with the pairs that have been listed.
func (p *prober) settle(b *tuple.Batch, t *joinTable, fates []fate, how pass) error {
	pairs := p.pairs
	if err := p.w.reading.Err(); err != nil || len(pairs.lefts) == 0 {
		return err
	}
	defer pairs.reset()
	result := pairs.fill(b, t)
	if p.condition == nil {
		for i := range pairs.lefts {
			p.partner(t, fates, i)
		}
		return p.out(result)
	}
	p.faults.Reset()
	holds := p.condition.Eval(result, &p.faults)
	if how == checking {
		return p.spoil(b, fates)
	}
	p.rows = op.TrueRows(p.rows, holds, &p.faults)
	for _, i := range p.rows {
		p.partner(t, fates, int(i))
	}
	if !p.planned.Kind.GivesPairs() {
		return nil
	}
	p.accepted.Gather(result, p.rows)
	return p.out(p.accepted)
}

func (p *prober) partner(t *joinTable, fates []fate, pair int) {
	if fates[p.pairs.lefts[pair]] = partnered; p.pairs.marksRight {
		t.markPartnered(entryOf(p.pairs.rights[pair]))
	}
}

func (p *prober) spoil(b *tuple.Batch, fates []fate) error {
	p.bad.Reset()
	for _, fault := range p.faults.All() {
		if row := p.pairs.lefts[fault.Row]; fates[row] != spoilt {
			fates[row] = spoilt
			p.bad.Add(int(row), fault.Err)
		}
	}
	return p.w.rejectInput(p.of.element, left, b, &p.bad)
}

// emitLeft gives the left records that are in the result without a pair, once their fates are known.
func (p *prober) emitLeft(b *tuple.Batch, fates []fate) error {
	wanted := lone
	if p.planned.Kind == plan.Semi {
		wanted = partnered
	} else if !p.planned.Kind.KeepsLeft() {
		return nil
	}
	rows := p.rowsWith(fates, wanted)
	if p.planned.Kind.GivesPairs() {
		return p.out(p.pairs.fillLoneLeft(b, rows))
	}
	p.accepted.Gather(b, rows)
	return p.out(p.accepted)
}

// emitLoneRight gives the table's records that have had no partner, if they are in the result.
func (p *prober) emitLoneRight(t *joinTable) error { return p.emitLoneIn(t, t.extents) }

func (p *prober) emitLoneIn(t *joinTable, extents [][2]int) error {
	if !p.planned.Kind.KeepsRight() {
		return nil
	}
	pairs := p.pairs
	pairs.reset()
	emit := func() error {
		defer pairs.reset()
		return p.out(pairs.fillLoneRight(t))
	}
	for _, extent := range extents {
		for entry := extent[0]; entry < extent[1]; entry = t.following(entry) {
			if t.hasPartner(entry) {
				continue
			}
			if pairs.add(0, entry); len(pairs.rights) == p.w.run.job.BatchSize {
				if err := emit(); err != nil {
					return err
				}
			}
		}
	}
	return emit()
}
