package exec

const (
	// firstTrial is the size at which a table is first asked whether it reduces its records.
	firstTrial = 4 << 20
	// passFactor is how many records go past the table, for each that it held in vain, before it gets another trial.
	passFactor = 32
)

// trial decides when a worker's records bypass its table, because nearly every one has a key of its own.
// Each trial is larger than the last, so keys that do repeat in the long run end up in one table after all.
type trial struct {
	size int64
	// added counts the records in the table, and passing those that are still to bypass it.
	added, passing int
}

// bypasses reports whether a batch of that many records goes past the table.
func (t *trial) bypasses(records int) bool {
	if t.passing <= 0 {
		return false
	}
	t.passing -= records
	return true
}

// endsTable reports whether the grouper's table must be emptied before it takes that many records.
func (t *trial) endsTable(g *grouper, records int) bool {
	keys, size := g.table.Len(), g.table.Size(records)
	full := g.isFull(records) || g.hasGrown()
	vain := full && t.added < keys*3/2
	if size > max(t.size, firstTrial) {
		t.size = 2 * size
		vain = vain || t.added < keys+keys/100
	}
	if vain {
		t.passing = passFactor * keys
	}
	if full || vain {
		t.added = 0
	}
	t.added += records
	return full || vain
}
