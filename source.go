package weir

import (
	"context"
	"errors"
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// source is a bound tap, with what has been learnt of it since the last run.
type source struct {
	name    string
	tap     tap.Source
	place   tuple.Place
	element plan.ID
	listing tap.Listing
	input   tap.Input
}

// list finds out what each source holds now. One that is open stays so if it is unchanged, or if that cannot be known:
// a stream could not be opened again.
func (f *Flow) list(ctx context.Context) error {
	for _, s := range f.sources {
		if s.input != nil && s.listing.Fingerprint() == "" {
			continue
		}
		query := tap.Query{Workers: f.workers, Temp: f.temp, Survey: f.surveyOf(s)}
		if filter := f.graph.FirstFilter(f.graph.Element(s.element)); filter != nil {
			query.Conditions = filter.Operator.(plan.Each).Function.Condition.Conjuncts()
		}
		listing, err := s.tap.List(ctx, query)
		if err == nil && s.input != nil && listing.Fingerprint() != s.listing.Fingerprint() {
			err = s.close()
		}
		if err != nil {
			return fmt.Errorf("source %q: %w", s.name, err)
		}
		s.listing = listing
	}
	return nil
}

func (s *source) open(ctx context.Context) error {
	if s.input != nil {
		return nil
	}
	input, err := s.listing.Open(ctx)
	if err == nil {
		s.input = input
	}
	return err
}

func (s *source) close() error {
	input := s.input
	if s.input = nil; input == nil {
		return nil
	}
	return input.Close()
}

// Close frees what Connect or Plan opened, for a flow that will not be run. Run does so itself.
func (f *Flow) Close() error {
	var failures []error
	for _, s := range f.sources {
		failures = append(failures, s.close())
	}
	return errors.Join(failures...)
}
