package op

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// groupKernel calls a closure for the groups that end in each batch. The sides hold the one that goes on.
type groupKernel[Key, Group, Out any] struct {
	*groupShape
	*guard
	f func(Key, Group, func(Out)) error
	// group has the Records that the sides keep up to date.
	group    Group
	sides    []anySide
	sideRows [][]int32
	lastTag  int64

	// open has the keys of each group in the batch, and ends the row before which each but the last ends.
	open        *tuple.Batch
	ends        []int
	kept, spare tuple.Arena
	keyReader   *binding.Reader[Key]
	keyValues   []Key
	faults      tuple.Faults

	box  *outbox[Out]
	emit func(Out)
	// keysOut has the keys of the records in output.
	keysOut, output *tuple.Batch
	out             BufferOutput
}

func (k *groupKernel[Key, Group, Out]) start(w Worker, records []anyRecords, results binding.Struct[Out], used []bool) {
	for i, r := range records {
		k.sides = append(k.sides, r.start(w, k.place, k.views[i]))
	}
	inUse := make([]bool, len(k.keys)+len(k.results))
	for i, at := range k.outputs {
		inUse[at] = used[i]
	}
	k.sideRows = make([][]int32, len(records))
	k.open, k.keysOut = tuple.NewBatch(k.keyFields, nil), tuple.NewBatch(k.keyFields, inUse[:len(k.keys)])
	k.output = &tuple.Batch{Columns: make([]*tuple.Column, len(k.outputs))}
	k.box = newOutbox(w, results, k.results, inUse[len(k.keys):], k.reject)
	k.box.send, k.emit = k.send, k.box.emit
}

func (k *groupKernel[Key, Group, Out]) run(in Groups, out BufferOutput) error {
	k.out = out
	k.open.Reset(0)
	if err := eachBatch(in, k.take); err != nil {
		return err
	}
	if len(k.keys) == 0 {
		k.open.Len = 1
	}
	if k.open.Len == 0 {
		return nil
	}
	k.ends = append(k.ends[:0], 0)
	return k.callAll()
}

func (k *groupKernel[Key, Group, Out]) take(b GroupBatch) error {
	k.ends = k.ends[:0]
	for i := range k.sideRows {
		k.sideRows[i] = k.sideRows[i][:0]
	}
	for row, starts := range b.Starts {
		var tag int64
		if k.tag >= 0 {
			tag = b.Columns[k.tag].Ints[row]
		}
		if starts || tag != k.lastTag && slices.ContainsFunc(k.keys, func(at int) bool { return b.Columns[at].IsNull(row) }) {
			k.openGroup(b.Batch, row)
		}
		k.sideRows[tag], k.lastTag = append(k.sideRows[tag], int32(row)), tag
	}
	for i, side := range k.sides {
		if err := side.load(b.Batch, k.sideRows[i], k.out); err != nil {
			return err
		}
	}
	return k.callAll()
}

func (k *groupKernel[Key, Group, Out]) openGroup(b *tuple.Batch, row int) {
	group := k.open.Len
	if k.open.Len++; group > 0 {
		k.ends = append(k.ends, row)
	}
	for i, key := range k.open.Columns {
		key.SetLen(group + 1)
		if key.CopyRow(group, b.Columns[k.keys[i]], row); key.Type == tuple.Float {
			key.Floats[group] = sortkey.Canonical(key.Floats[group])
		}
	}
}

// callAll deals with the groups that have ended, and keeps what there is of the last.
func (k *groupKernel[Key, Group, Out]) callAll() error {
	if len(k.ends) > 0 {
		k.faults.Reset()
		ended := tuple.Batch{Len: len(k.ends), Columns: k.open.Columns}
		k.keyValues = k.keyReader.Read(&ended, &k.faults)
		placeFaults(k.place, &k.faults)
		if err := k.each(len(k.ends), k.call, k.box.stopped); err != nil {
			return err
		}
		if err := k.out.Reject(k.keyFields, k.open, &k.faults); err != nil {
			return err
		}
		if err := k.box.flush(); err != nil {
			return err
		}
	}
	k.kept, k.spare = k.spare, k.kept
	k.kept.Reset()
	for _, key := range k.open.Columns {
		key.KeepRow(0, key, k.open.Len-1, &k.kept)
		key.SetLen(1)
	}
	k.open.Len = 1
	for _, side := range k.sides {
		if err := side.hold(); err != nil {
			return err
		}
	}
	return nil
}

func (k *groupKernel[Key, Group, Out]) call(group int) error {
	count := 0
	for _, side := range k.sides {
		count += side.show(k.ends[group])
	}
	// A key whose records were all bad has no group.
	if k.faults.Has(group) || count == 0 && len(k.keys) > 0 {
		return nil
	}
	err := k.f(k.keyValues[group], k.group, k.emit)
	return k.box.end(group, cmp.Or(Fatal(k.unread()), err))
}

// unread is what cut a range over the records short.
func (k *groupKernel[Key, Group, Out]) unread() error {
	for _, side := range k.sides {
		if err := side.failure(); err != nil {
			return err
		}
	}
	return nil
}

func (k *groupKernel[Key, Group, Out]) reject(group int, err error) error {
	k.faults.Add(group, err)
	return k.unread()
}

func (k *groupKernel[Key, Group, Out]) send(results *tuple.Batch, groups []int32) error {
	k.keysOut.Gather(k.open, groups)
	for i, at := range k.outputs {
		if at < len(k.keys) {
			k.output.Columns[i] = k.keysOut.Columns[at]
		} else {
			k.output.Columns[i] = results.Columns[at-len(k.keys)]
		}
	}
	k.output.Len = len(groups)
	return k.out.Emit(k.output)
}
