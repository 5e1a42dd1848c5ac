package weir

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
)

func (s *source) isIncremental() bool {
	files, isFiles := s.tap.(*tap.FileTap)
	return isFiles && files.IsIncremental()
}

// checkIncremental refuses a flow in which an append sink would get an ordinary source's records again with each
// batch of an incremental one, or in which no sink keeps an incremental source's place.
func (f *Flow) checkIncremental() error {
	first := slices.IndexFunc(f.sources, (*source).isIncremental)
	if first < 0 {
		return nil
	}
	// repeated has, for each element that passes on an ordinary source's records, that source's name.
	repeated, appends := map[plan.ID]string{}, false
	for _, e := range f.graph.Sorted() {
		if len(e.Inputs) == 0 && !f.sourceNamed(e.Pipe).isIncremental() {
			repeated[e.ID] = e.Pipe
		}
		if join, joins := e.Operator.(plan.Join); joins {
			left, right := repeated[e.Inputs[0]], repeated[e.Inputs[1]]
			if left == "" && !join.Kind.KeepsRight() || right == "" && !join.Kind.KeepsLeft() {
				continue // The other side is only looked up.
			}
		}
		for _, id := range e.Inputs {
			if repeated[id] != "" {
				repeated[e.ID] = repeated[id]
			}
		}
		to, isSink := e.Operator.(plan.Sink)
		if !isSink {
			continue
		}
		if files, isFiles := f.sinks[to.Index].tap.(*tap.FileTap); isFiles && files.Appends() {
			if appends = true; repeated[e.ID] != "" {
				return plan.At(e.Place, fmt.Errorf("%s would get the records of the source %q again whenever %q has new records: make both incremental, or give each a flow of its own",
					files, repeated[e.ID], f.sources[first].name))
			}
		}
	}
	if !appends {
		return plan.At(f.sources[first].place, fmt.Errorf("the source %q is incremental, so the flow needs a sink with mode append to keep its place", f.sources[first].name))
	}
	return nil
}

// listNew is list, but leaves incremental sources only their new records, so that old ones are not read to find the fields.
func (f *Flow) listNew(ctx context.Context) error {
	if !slices.ContainsFunc(f.sources, (*source).isIncremental) {
		return f.list(ctx)
	}
	job, err := f.listedJob(ctx)
	if err == nil {
		_, err = tap.Status(ctx, job)
	}
	return err
}
