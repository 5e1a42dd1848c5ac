package exec

import (
	"slices"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// pairs lists matches, and only then fetches the values that are in use.
type pairs struct {
	// lefts are rows of a batch, and rights where rows start in a table's data.
	lefts      []int32
	rights     []int
	marksRight bool
	codec      *rows.Codec
	// own has a column for each field of a pair that is in use. shared points to them, or to the left batch's.
	own, shared *tuple.Batch
	// leftUsed and rightUsed are the positions of those fields, and floatKeys those that stand for both sides' keys.
	leftUsed, rightUsed, floatKeys []int
	// partners and alone have the column for each value of a right row, with a left record and without.
	partners, alone []*tuple.Column
}

func newPairs(j *join) *pairs {
	planned, shape := j.planned, j.sides[right].shape
	used, width := planned.PairedInUse(j.element.Used), len(j.sides[left].shape.Fields)
	p := &pairs{
		marksRight: planned.Kind.KeepsRight(), codec: rows.NewCodec(shape.Types()), own: tuple.NewBatch(planned.Paired, used),
		leftUsed: tuple.Marked(used[:width]), partners: make([]*tuple.Column, len(shape.Positions)),
	}
	p.shared = &tuple.Batch{Columns: slices.Clone(p.own.Columns)}
	for i, position := range shape.Positions {
		if kept := slices.Index(planned.RightKept, position); kept >= 0 && used[width+kept] {
			p.partners[i], p.rightUsed = p.own.Columns[width+kept], append(p.rightUsed, width+kept)
		}
	}
	p.alone = slices.Clone(p.partners)
	for i, key := range planned.LeftKeys {
		if planned.RightBy == nil && used[key] {
			p.alone[slices.Index(shape.Positions, planned.RightKeys[i])] = p.own.Columns[key]
			if planned.Paired[key].Type == tuple.Float {
				p.floatKeys = append(p.floatKeys, key)
			}
		}
	}
	return p
}

func (p *pairs) reset() { p.lefts, p.rights = p.lefts[:0], p.rights[:0] }

func (p *pairs) add(row, entry int) {
	p.lefts, p.rights = append(p.lefts, int32(row)), append(p.rights, rowOf(entry))
}

func (p *pairs) fill(b *tuple.Batch, t *joinTable) *tuple.Batch {
	p.codec.Decode(t.data(), p.rights, p.partners)
	if len(p.floatKeys) > 0 || !isEveryRow(p.lefts, b.Len) {
		return p.gatherLeft(b, p.lefts)
	}
	p.shared.Len, p.shared.Origin = b.Len, b.Origin
	for _, field := range p.leftUsed {
		p.shared.Columns[field] = b.Columns[field]
	}
	return p.shared
}

func isEveryRow(rows []int32, count int) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return len(rows) == count
}

func (p *pairs) fillLoneLeft(b *tuple.Batch, rows []int32) *tuple.Batch {
	for _, field := range p.rightUsed {
		p.own.Columns[field].ResetNull(len(rows))
	}
	return p.gatherLeft(b, rows)
}

func (p *pairs) fillLoneRight(t *joinTable) *tuple.Batch {
	for _, field := range p.leftUsed {
		p.own.Columns[field].ResetNull(len(p.rights))
	}
	p.codec.Decode(t.data(), p.rights, p.alone)
	p.own.Len, p.own.Origin = len(p.rights), nil
	return p.withCanonicalKeys()
}

func (p *pairs) gatherLeft(b *tuple.Batch, rows []int32) *tuple.Batch {
	p.own.Len = len(rows)
	p.own.DeriveOrigin(b, rows)
	for _, field := range p.leftUsed {
		p.own.Columns[field].Gather(b.Columns[field], rows)
	}
	return p.withCanonicalKeys()
}

func (p *pairs) withCanonicalKeys() *tuple.Batch {
	for _, key := range p.floatKeys {
		for row, v := range p.own.Columns[key].Floats {
			p.own.Columns[key].Floats[row] = sortkey.Canonical(v)
		}
	}
	return p.own
}
