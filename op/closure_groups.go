package op

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tuple"
)

// MapGroups is a buffer that calls a closure for each group, of any size. The struct Key reads any of the grouping's
// keys, and In and Out are as for [FlatMap]. The output is the keys and then Out's fields, which replace keys of
// their names.
//
// If f fails, none of what it emitted survives, and the group is one bad record with its keys.
func MapGroups[Key, In, Out any](f func(key Key, records Records[In], emit func(Out)) error) Buffer {
	return grouping(stateless(usercode.Of(f), f == nil, f), oneSide[In], false)
}

// MapGroupsWith is [MapGroups] for a closure that takes a state for each worker.
func MapGroupsWith[State, Key, In, Out any](setUp SetUp[State], f func(state State, key Key, records Records[In], emit func(Out)) error) Buffer {
	return grouping(groupWithState(usercode.Of(f), setUp, f), oneSide[In], false)
}

// MapSides is [MapGroups] for the sides of a CoGroup, unjoined. Sides is a struct with a [Records] member for each,
// in their order, and each reads its side's fields under their own names. The keys have the first side's names.
//
// f sees every key that any side has, optional or not. Null keys match nothing, so each side's come in a call of their own.
func MapSides[Key, Sides, Out any](f func(key Key, sides Sides, emit func(Out)) error) Buffer {
	return grouping(stateless(usercode.Of(f), f == nil, f), manySides[Sides], true)
}

// MapSidesWith is [MapSides] for a closure that takes a state for each worker.
func MapSidesWith[State, Key, Sides, Out any](setUp SetUp[State], f func(state State, key Key, sides Sides, emit func(Out)) error) Buffer {
	return grouping(groupWithState(usercode.Of(f), setUp, f), manySides[Sides], true)
}

func groupWithState[State, Key, Group, Out any](place usercode.Place, setUp SetUp[State], f func(State, Key, Group, func(Out)) error) closure[func(Key, Group, func(Out)) error] {
	return stateful(place, f == nil, setUp, func(state State) func(Key, Group, func(Out)) error {
		return func(key Key, group Group, emit func(Out)) error { return f(state, key, group, emit) }
	})
}

func oneSide[In any](records *Records[In]) []anyRecords { return []anyRecords{records} }

// manySides returns nil unless Sides has only exported members that are Records.
func manySides[Sides any](sides *Sides) []anyRecords {
	value := reflect.ValueOf(sides).Elem()
	if value.Kind() != reflect.Struct {
		return nil
	}
	var all []anyRecords
	for field, member := range value.Fields() {
		if !field.IsExported() {
			return nil
		}
		records, isRecords := member.Addr().Interface().(anyRecords)
		if !isRecords {
			return nil
		}
		all = append(all, records)
	}
	return all
}

func grouping[Key, Group, Out any](c closure[func(Key, Group, func(Out)) error], sidesOf func(*Group) []anyRecords, isCoGroup bool) Buffer {
	key, out, sides := binding.Of[Key](), binding.Of[Out](), sidesOf(new(Group))
	b := Buffer{Label: "map groups by " + key.String(), Closure: true, Err: cmp.Or(c.err, key.Err(), out.Err())}
	for _, side := range sides {
		fields, err := side.declared()
		b.Label, b.Err = b.Label+" of "+fields, cmp.Or(b.Err, err)
	}
	if b.Label += " to " + out.String(); isCoGroup {
		b.Sides = len(sides)
	}
	if len(sides) == 0 {
		b.Err = fmt.Errorf("the sides must be a struct with an exported op.Records member for each, but this is %s", reflect.TypeFor[Group]())
	}
	b.Bind = func(fields tuple.Fields, keys []int) (BoundBuffer, error) {
		keyReading, err := key.Find(fields.Pick(keys))
		if err != nil {
			return BoundBuffer{}, fmt.Errorf("among the grouping's keys: %w", err)
		}
		shape := &groupShape{keys: keys, keyFields: fields.Pick(keys), tag: -1}
		if isCoGroup {
			shape.tag = fields.Index(SideTag)
		}
		if err := shape.addSides(fields, sides); err != nil {
			return BoundBuffer{}, err
		}
		if shape.results, err = out.Results(slices.Concat(shape.keyFields, shape.views[0].fields)); err != nil {
			return BoundBuffer{}, err
		}
		if shape.outputs, err = tuple.Set.SelectOutput(shape.keyFields, nil, shape.results, nil); err != nil {
			return BoundBuffer{}, err
		}
		return BoundBuffer{Fields: shape.fields(), Reads: shape.reads, Start: func(w Worker, used []bool) (BufferKernel, error) {
			f, err := c.start(w)
			k := &groupKernel[Key, Group, Out]{groupShape: shape, guard: newGuard(w, c.place), f: f, keyReader: keyReading.NewReader()}
			k.start(w, sidesOf(&k.group), out, used)
			return k.run, err
		}}, nil
	}
	return b
}

// groupShape is how a closure over groups fits its input.
type groupShape struct {
	keys      []int
	keyFields tuple.Fields
	// tag is the position of SideTag, or -1.
	tag     int
	views   []view
	results tuple.Fields
	// outputs are positions in the keys followed by the results.
	outputs []int
}

func (s *groupShape) fields() tuple.Fields {
	return slices.Concat(s.keyFields, s.results).Pick(s.outputs)
}

func (s *groupShape) addSides(fields tuple.Fields, sides []anyRecords) error {
	for i, side := range sides {
		v := view{fields: fields, positions: fields.Positions()}
		if s.tag >= 0 {
			v = sideView(fields, i)
		}
		reads, err := side.find(v)
		if err != nil && s.tag >= 0 {
			return fmt.Errorf("in side %d of the co-group: %w", i+1, err)
		} else if err != nil {
			return err
		}
		// The keys are there to say which record was bad.
		for k, key := range s.keyFields {
			if v.fields.Index(key.Name) < 0 {
				v.fields, v.positions = append(v.fields, key), append(v.positions, s.keys[k])
			}
			reads = append(reads, v.fields.Index(key.Name))
		}
		v.used = make([]bool, len(v.fields))
		for _, at := range reads {
			v.used[at] = true
		}
		s.views = append(s.views, v)
	}
	return nil
}

func sideView(fields tuple.Fields, side int) view {
	var v view
	before, after, _ := strings.Cut(SideField(side, "*"), "*")
	for at, f := range fields {
		if name, isOwn := strings.CutPrefix(f.Name, before); isOwn {
			f.Name = strings.TrimSuffix(name, after)
			v.fields, v.positions = append(v.fields, f), append(v.positions, at)
		}
	}
	return v
}

func (s *groupShape) reads([]bool) []int {
	reads := slices.Clone(s.keys)
	if s.tag >= 0 {
		reads = append(reads, s.tag)
	}
	for _, v := range s.views {
		for _, at := range tuple.Marked(v.used) {
			reads = append(reads, v.positions[at])
		}
	}
	return reads
}
