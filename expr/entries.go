package expr

import "github.com/weir/weir/tuple"

// byEntry evaluates a node that reads one string field and cannot fail. Where that field comes from a small dictionary, it
// computes each entry once.
type byEntry struct {
	evaluate evaluation
	field    int
	// values has the result for each entry of the dictionary that is known, and then for null.
	dictionary uint64
	known      []bool
	values     *tuple.Column
	arena      tuple.Arena
	// fresh has one row of the input for each entry that is met for the first time.
	fresh     *tuple.Batch
	freshRows []int32
	codes     []int32
	coding    *tuple.Coding
	out       *tuple.Column
}

func startByEntry(n *node) evaluation {
	input := n.onlyInput
	e := &byEntry{
		evaluate: n.newEvaluation(n), field: input.field, values: tuple.NewColumn(n.typ), out: tuple.NewColumn(n.typ),
		fresh: &tuple.Batch{Columns: make([]*tuple.Column, input.field+1)},
	}
	e.fresh.Columns[e.field] = tuple.NewColumn(input.typ)
	return e.run
}

func (e *byEntry) run(s scope) *tuple.Column {
	in := s.batch.Columns[e.field]
	coding := in.Coding()
	if coding == nil || coding.Size >= tuple.SmallDictionary {
		return e.evaluate(s)
	}
	if size := coding.Size + 1; e.dictionary != coding.Dictionary {
		e.dictionary, e.known, e.coding = coding.Dictionary, tuple.Resize(e.known, size), tuple.NewCoding(size)
		clear(e.known)
		e.values.Reset(size)
		e.arena.Reset()
	}
	codes, known, rows := in.Codes(&e.codes), e.known, e.freshRows[:0]
	for row, code := range codes {
		if !known[code] {
			known[code], rows = true, append(rows, int32(row))
		}
	}
	if e.freshRows = rows; len(rows) > 0 {
		e.fresh.Gather(s.batch, rows)
		values := e.evaluate(scope{batch: e.fresh, faults: s.faults})
		for i, row := range rows {
			e.values.KeepRow(int(codes[row]), values, i, &e.arena)
		}
	}
	e.out.Gather(e.values, codes)
	e.out.SetCoding(e.coding.Set(codes))
	return e.out
}

// onlyInputOf returns the one field that some nodes read between them, or nil.
func onlyInputOf(args []*node) (field *node) {
	for _, arg := range args {
		if arg.constant != nil {
			continue
		}
		read := arg.onlyInput
		if arg.isField {
			read = arg
		}
		if read == nil || field != nil && field.field != read.field {
			return nil
		}
		field = read
	}
	return field
}
