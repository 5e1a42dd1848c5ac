package oracle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/weir/weir"
)

// Mismatch is a way in which a run differs from what was expected.
type Mismatch struct {
	// Kind is the same for the same symptom, so that shrinking does not wander to another.
	Kind   string
	Detail string
}

func (m *Mismatch) Error() string { return m.Kind + ": " + m.Detail }

func mismatch(kind, format string, values ...any) error {
	return &Mismatch{kind, fmt.Sprintf(format, values...)}
}

// Compare returns a [*Mismatch] unless a run, which ended with that error, left what was expected in its taps.
func (e *Expected) Compare(b *Binding, failure error) error {
	if err := e.compareEnding(failure); err != nil {
		return err
	}
	for _, sink := range slices.Concat(b.sinks, slices.Collect(maps.Values(b.traps))) {
		if sink.committed == e.Fails() {
			return mismatch("wrong commit", "committed is %v after the error %v", sink.committed, failure)
		}
	}
	if e.Fails() {
		return nil
	}
	for i, want := range e.sinks {
		if err := compareSink(want, b.sinks[i]); err != nil {
			return fmt.Errorf("sink %d: %w", i, err)
		}
	}
	return e.compareTraps(b.traps)
}

func (e *Expected) compareEnding(failure error) error {
	bad, isBad := errors.AsType[*weir.BadRecordError](failure)
	tooMany, isTooMany := errors.AsType[*weir.TrapLimitError](failure)
	_, isMistake := errors.AsType[*weir.FlowError](failure)
	switch {
	case failure == nil && e.Fails():
		return mismatch("no failure", "want one for no trap in %v, too many in %v, or overflow (%v)", e.untrapped, e.overLimit, e.overflowed)
	case failure == nil, isBad && slices.Contains(e.untrapped, bad.Pipe), isTooMany && slices.Contains(e.overLimit, tooMany.Pipe):
		return nil
	case isMistake:
		return mismatch("flow refused", "%v", failure)
	case e.overflowed:
		return nil
	}
	return mismatch("wrong failure", "%v", failure)
}

func compareSink(want *stream, got *memorySink) error {
	if !slices.Equal(got.fields, want.fields) {
		return mismatch("wrong fields", "got %s, want %s", got.fields, want.fields)
	}
	if err := got.orderClusters(); err != nil {
		return err
	}
	wanted := mapped(want.rows, func(r row) loss { return loss{record: r.only(want.used)} })
	if len(got.records) != len(wanted) {
		return difference("wrong records", want.used, wanted, got.records)
	}
	for start, end := 0, 0; start < len(wanted); start = end {
		for end < len(wanted) && want.rows[end].rank == want.rows[start].rank {
			end++
		}
		if err := difference("wrong order", want.used, wanted[start:end], got.records[start:end]); err != nil {
			if anywhere := difference("wrong records", want.used, wanted, got.records); anywhere != nil {
				return anywhere
			}
			return fmt.Errorf("from record %d: %w", start+1, err)
		}
	}
	return nil
}

func (e *Expected) compareTraps(traps map[string]*memorySink) error {
	got := map[string][]Record{}
	for covered, trap := range traps {
		for _, r := range trap.records {
			pipe := r["pipe"].(string)
			if covered != pipe && (covered != "*" || traps[pipe] != nil) || e.losses[pipe] == nil {
				return mismatch("wrong bad records", "the trap %s has %s", covered, r)
			}
			got[pipe] = append(got[pipe], trapped(r))
		}
	}
	for _, pipe := range slices.Sorted(maps.Keys(e.losses)) {
		all := Record{}
		for _, r := range slices.Concat(got[pipe], mapped(e.losses[pipe], func(l loss) Record { return l.record })) {
			maps.Copy(all, r)
		}
		if err := difference("wrong bad records", all.names(), mapped(e.losses[pipe], loss.asJSON), got[pipe]); err != nil {
			return fmt.Errorf("pipe %s: %w", pipe, err)
		}
	}
	return nil
}

// trapped returns what a trap's record holds, as json values.
func trapped(r Record) Record {
	if r["line"] != nil {
		return Record{"line": JSON(toJSON(r["line"]))}
	}
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(toText(r["record"])), &members) != nil {
		return r
	}
	record := Record{}
	for name, v := range members {
		record[name] = JSON(v)
	}
	return record
}

func (l loss) asJSON() loss {
	l.record = maps.Clone(l.record)
	for name, v := range l.record {
		if !isApproximate(v) {
			l.record[name] = JSON(toJSON(v))
		}
	}
	return l
}

func isApproximate(v Value) bool {
	_, is := v.(approximate)
	return is
}

// difference describes how two lists of records differ, apart from their order. names are all that any has.
func difference(kind string, names []string, want []loss, got []Record) error {
	identify := func(r Record) string { return r.identity(names) }
	counts := map[string]int{}
	var loose []loss
	for _, w := range want {
		if w.partial || slices.ContainsFunc(names, func(name string) bool { return isApproximate(w.record[name]) }) {
			loose = append(loose, w)
		} else {
			counts[identify(w.record)]++
		}
	}
	take := func(r Record) bool {
		id := identify(r)
		if counts[id] == 0 {
			return false
		}
		counts[id]--
		return true
	}
	missing, unexpected := pairUp(loose, slices.DeleteFunc(slices.Clone(got), take))
	for i := 0; i < len(want) && len(want)-len(missing) != len(got)-len(unexpected); i++ {
		if take(want[i].record) {
			missing = append(missing, want[i].record)
		}
	}
	if len(missing)+len(unexpected) == 0 {
		return nil
	}
	const most = 5
	return mismatch(kind, "got %d, want %d\n  missing    %v\n  unexpected %v", len(got), len(want), missing[:min(most, len(missing))], unexpected[:min(most, len(unexpected))])
}

// pairUp pairs as many records as can be, by augmenting paths, and returns those left over.
func pairUp(want []loss, got []Record) (missing, unexpected []Record) {
	// Only records that agree in the fields that all have exactly need to be tried.
	var firm []string
	if len(got) > 0 {
		firm = filtered(got[0].names(), func(name string) bool {
			return !slices.ContainsFunc(want, func(w loss) bool { return isApproximate(w.record[name]) }) &&
				!slices.ContainsFunc(got, func(r Record) bool { _, has := r[name]; return !has })
		})
	}
	candidates := map[string][]int{}
	for i, r := range got {
		candidates[r.identity(firm)] = append(candidates[r.identity(firm)], i)
	}
	partners := make([]*loss, len(got))
	var place func(w *loss, visited map[int]bool) bool
	place = func(w *loss, visited map[int]bool) bool {
		near := candidates[w.record.identity(firm)]
		for _, displacing := range []bool{false, true} {
			for _, i := range near {
				if (partners[i] != nil) != displacing || visited[i] || !w.allows(got[i]) {
					continue
				}
				if visited[i] = true; !displacing || place(partners[i], visited) {
					partners[i] = w
					return true
				}
			}
		}
		return false
	}
	for i := range want {
		if !place(&want[i], map[int]bool{}) {
			missing = append(missing, want[i].record)
		}
	}
	for i, partner := range partners {
		if partner == nil {
			unexpected = append(unexpected, got[i])
		}
	}
	return missing, unexpected
}

func (l loss) allows(got Record) bool {
	for name, v := range got {
		if want, has := l.record[name]; !has || !agree(want, v) {
			return false
		}
	}
	return l.partial || len(got) == len(l.record)
}

func agree(want, got Value) bool {
	if near, is := want.(approximate); is {
		f, isFloat := got.(float64)
		if j, isJSON := got.(JSON); isJSON {
			parsed, err := strconv.ParseFloat(string(j), 64)
			f, isFloat = parsed, err == nil
		}
		return isFloat && math.Abs(f-near.value) <= near.tolerance
	}
	return (want == nil) == (got == nil) && toText(want) == toText(got)
}
