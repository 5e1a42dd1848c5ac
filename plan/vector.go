package plan

const (
	branchBits = 4
	branches   = 1 << branchBits
)

// vector is a sparse array whose copies share structure: set copies only the path to one entry.
type vector[T any] struct {
	root  *branch[T]
	shift int // of the index's bits that the root consumes
}

// branch has children, or at the lowest level entries.
type branch[T any] struct {
	children [branches]*branch[T]
	entries  [branches]*T
}

func (v *vector[T]) get(index int) (entry T) {
	if index < 0 || index>>v.shift >= branches {
		return entry
	}
	b := v.root
	for shift := v.shift; shift > 0 && b != nil; shift -= branchBits {
		b = b.children[index>>shift%branches]
	}
	if b == nil || b.entries[index%branches] == nil {
		return entry
	}
	return *b.entries[index%branches]
}

func (v *vector[T]) set(index int, entry T) {
	for index>>v.shift >= branches {
		v.root, v.shift = &branch[T]{children: [branches]*branch[T]{v.root}}, v.shift+branchBits
	}
	v.root = v.root.with(index, v.shift, &entry)
}

func (b *branch[T]) with(index, shift int, entry *T) *branch[T] {
	changed := new(branch[T])
	if b != nil {
		*changed = *b
	}
	if slot := index >> shift % branches; shift == 0 {
		changed.entries[slot] = entry
	} else {
		changed.children[slot] = changed.children[slot].with(index, shift-branchBits, entry)
	}
	return changed
}
