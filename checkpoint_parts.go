package weir

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme/native"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// division cuts a flow into parts: one that ends at each checkpoint, and a last one with the sinks. Each element is in
// exactly one, so every record is counted and trapped once. Any stream that leaves a part is stored, not only the
// checkpoint's own. A part is an ordinary flow, which any platform can plan and run.
//
// It travels to a cluster's workers as JSON.
type division struct {
	Folder string
	// Checkpoints are each after those above it.
	Checkpoints []plan.ID
	// Streams are by the elements that give them.
	Streams map[plan.ID]storedStream
	// Part is the one to run.
	Part int
}

// storedStream is what the later parts need of a stream.
type storedStream struct {
	Used []bool
	Keys []string
}

// cutter makes the parts of one flow.
type cutter struct {
	division
	whole  *Flow
	partOf map[plan.ID]int
	// leaving lists the elements of each part whose streams are stored, the checkpoint first.
	leaving [][]plan.ID
}

func (f *Flow) newCutter(d division) *cutter {
	c := &cutter{division: d, whole: f, partOf: map[plan.ID]int{}, leaving: make([][]plan.ID, len(d.Checkpoints))}
	var claim func(id plan.ID, part int)
	claim = func(id plan.ID, part int) {
		if _, claimed := c.partOf[id]; claimed {
			return
		}
		c.partOf[id] = part
		for _, input := range f.graph.Element(id).Inputs {
			claim(input, part)
		}
		// An Every takes groups, which cannot be stored.
		for _, consumer := range f.graph.Consumers(id) {
			if _, isEvery := f.graph.Element(consumer).Operator.(plan.Every); isEvery {
				claim(consumer, part)
			}
		}
	}
	for part, id := range d.Checkpoints {
		claim(id, part)
		c.leaving[part] = []plan.ID{id}
	}
	for e := range f.graph.All() {
		claim(e.ID, len(d.Checkpoints))
	}
	for e := range f.graph.All() {
		if part := c.partOf[e.ID]; len(c.crossings(e.ID)) > 0 && !slices.Contains(d.Checkpoints, e.ID) {
			c.leaving[part] = append(c.leaving[part], e.ID)
		}
	}
	return c
}

// crossings returns the edges from an element into later parts.
func (c *cutter) crossings(id plan.ID) []plan.Edge {
	return slices.DeleteFunc(c.whole.graph.EdgesFrom(id), func(edge plan.Edge) bool { return c.partOf[edge.To] == c.partOf[id] })
}

func (c *cutter) nameOf(part int) string {
	return c.whole.graph.Element(c.Checkpoints[part]).Operator.(plan.Checkpoint).Name
}

func (c *cutter) tapAt(part int, name string) *tap.FileTap {
	return tap.Files(fmt.Sprintf("%s/%d/%s", c.Folder, part, name), native.Scheme())
}

func (c *cutter) trapsOf(part int) *tap.FileTap  { return c.tapAt(part, "traps/") }
func (c *cutter) countsOf(part int) *tap.FileTap { return c.tapAt(part, "counts") }

// stream returns where an element's records are stored, and a name for them that no pipe of the user's has.
func (c *cutter) stream(id plan.ID) (name string, stored *tap.FileTap) {
	part := c.partOf[id]
	number := slices.Index(c.leaving[part], id)
	name, path := "checkpoint "+c.nameOf(part), fmt.Sprint("stream-", number)
	if number > 0 {
		name = fmt.Sprintf("branch %d beside the %s", number, name)
	}
	if !c.keepsOrder(id) {
		path += "/"
	}
	return tuple.Hidden(name), c.tapAt(part, path)
}

// keepsOrder reports whether an element's records are sorted, and a sink or a limit depends on that.
func (c *cutter) keepsOrder(id plan.ID) bool {
	graph := &c.whole.graph
	above := graph.Element(id)
	for passesOrder(above) {
		above = graph.Input(above)
	}
	switch above.Operator.(type) {
	case plan.Sort, plan.GroupBy:
		return needsOrder(graph, id)
	}
	return false
}

func needsOrder(graph *plan.Graph, id plan.ID) bool {
	return slices.ContainsFunc(graph.Consumers(id), func(consumer plan.ID) bool {
		switch e := graph.Element(consumer); e.Operator.(type) {
		case plan.Sink, plan.Limit:
			return true
		default:
			return passesOrder(e) && needsOrder(graph, consumer)
		}
	})
}

func passesOrder(e *plan.Element) bool {
	switch e.Operator.(type) {
	case plan.Each, plan.Name, plan.Checkpoint, plan.Limit:
		return true
	}
	return false
}

// part returns the part that a job's description names, or the whole flow for none. It touches no tap.
func (f *Flow) part(description []byte) (*Flow, error) {
	if len(description) == 0 {
		return f, nil
	}
	var d division
	if err := json.Unmarshal(description, &d); err != nil {
		return nil, fmt.Errorf("reading which part of the flow to run: %w", err)
	}
	return f.newCutter(d).cut(d.Part), nil
}

// cut returns one part. Its own sources are copies of the whole flow's, which go on owning their inputs.
func (c *cutter) cut(number int) *Flow {
	a := partAssembler{cutter: c, number: number, part: &Flow{settings: c.whole.settings, tracker: &tracker{}}, added: map[plan.ID]plan.ID{}}
	part := a.part
	if number == len(c.Checkpoints) {
		part.sinks = c.whole.sinks
		for e := range c.whole.graph.All() {
			if _, isSink := e.Operator.(plan.Sink); isSink {
				a.add(e.ID)
			}
		}
	} else {
		part.name = fmt.Sprintf("%s, to the checkpoint %s", part.name, c.nameOf(number))
		for _, id := range c.leaving[number] {
			a.addStore(id)
		}
	}
	a.addTraps()
	return part
}

type partAssembler struct {
	*cutter
	number int
	part   *Flow
	// added has the part's ID for each of the whole's.
	added map[plan.ID]plan.ID
}

func (a *partAssembler) add(id plan.ID) plan.ID {
	if _, done := a.added[id]; !done {
		a.added[id] = a.addNew(a.whole.graph.Element(id))
	}
	return a.added[id]
}

func (a *partAssembler) addNew(e *plan.Element) plan.ID {
	switch {
	case a.partOf[e.ID] != a.number:
		return a.addStored(e)
	case slices.Contains(a.Checkpoints, e.ID):
		return a.add(e.Inputs[0])
	}
	var inputs []plan.ID
	for _, input := range e.Inputs {
		inputs = append(inputs, a.add(input))
	}
	id := a.part.graph.Add(e, e.Operator, inputs...)
	if len(inputs) == 0 {
		own := *a.whole.sourceNamed(e.Pipe)
		own.element = id
		a.part.sources = append(a.part.sources, &own)
	}
	return id
}

func (a *partAssembler) addStore(id plan.ID) {
	name, stored := a.stream(id)
	like, graph := &plan.Element{Pipe: name, Place: a.whole.graph.Element(id).Place}, &a.part.graph
	last := a.add(id)
	if used := a.Streams[id].Used; slices.Contains(used, false) {
		last = graph.Add(like, plan.Each{Function: blankUnused(used)}, last)
	}
	graph.Add(like, plan.Sink{Index: len(a.part.sinks)}, last)
	a.part.sinks = append(a.part.sinks, sink{pipe: &Pipe{name: name}, tap: stored, place: like.Place})
}

func (a *partAssembler) addStored(e *plan.Element) plan.ID {
	name, stored := a.stream(e.ID)
	like, graph := &plan.Element{Pipe: name, Place: e.Place}, &a.part.graph
	last := graph.Add(like, plan.Source{Keys: a.Streams[e.ID].Keys})
	a.part.sources = append(a.part.sources, &source{name: name, tap: stored, place: e.Place, element: last})
	if a.keepsOrder(e.ID) {
		// The sort's own keys may be gone by now, and no platform need read a file in order.
		last = graph.Add(like, plan.Each{Function: numberRecords}, last)
		last = graph.Add(like, plan.Sort{Order: []string{storedPosition}}, last)
		last = graph.Add(like, plan.Each{Function: op.Drop(storedPosition)}, last)
	}
	return last
}

// addTraps gives each covered pipe a trap of its own. One that has steps in other parts too cannot be judged by this one.
func (a *partAssembler) addTraps() {
	here, elsewhere := map[string]bool{}, map[string]bool{}
	for e := range a.whole.graph.All() {
		if a.partOf[e.ID] == a.number {
			here[e.Pipe] = true
		} else {
			elsewhere[e.Pipe] = true
		}
	}
	settings, stored := a.whole.graph.Settings, a.trapsOf(a.number)
	settings.Trapped = nil
	for _, pipe := range slices.Sorted(maps.Keys(here)) {
		t, covered := a.whole.trapOf(pipe)
		if !covered {
			continue
		}
		if t.name = pipe; elsewhere[pipe] {
			t.limit = MaxRecords(math.MaxInt64)
		}
		if a.number < len(a.Checkpoints) {
			t.tap = stored
		}
		a.part.traps, settings.Trapped = append(a.part.traps, t), append(settings.Trapped, pipe)
	}
	a.part.graph.Settings = settings
}

// trapOf returns the trap that covers a source or pipe.
func (f *Flow) trapOf(pipe string) (covering trap, covered bool) {
	for _, name := range []string{pipe, plan.AnyPipe} {
		if at := slices.IndexFunc(f.traps, func(t trap) bool { return t.name == name }); at >= 0 {
			return f.traps[at], true
		}
	}
	return trap{}, false
}
