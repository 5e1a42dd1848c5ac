package tap

import (
	"context"
	"errors"
)

// Job is one run of a flow, as far as its outputs are concerned.
type Job struct {
	Name     string
	Logic    string
	Params   map[string]string
	Listings []Listing
	Sinks    []Sink
	Traps    []Sink
	Force    bool
}

// Transaction publishes a job's outputs all together or not at all.
type Transaction struct{}

// OverlapError reports a sink that overlaps a source of its flow or another sink.
type OverlapError struct{ Sink, Other Tap }

func (e *OverlapError) Error() string { return e.Sink.String() + " overlaps " + e.Other.String() }

// CheckOverlaps takes a flow's sources, and its sinks and traps.
func CheckOverlaps(sources []Source, sinks []Sink) error { return errors.ErrUnsupported }

// Status returns why a job is stale, or "" if it is up to date.
func Status(ctx context.Context, job Job) (stale string, err error) { return "", errors.ErrUnsupported }

func Begin(ctx context.Context, job Job) (*Transaction, error) { return nil, errors.ErrUnsupported }
func (tx *Transaction) UpToDate() bool                         { return false }
func (tx *Transaction) Stage(ctx context.Context, sink Sink, staging Staging) (Output, error) {
	return nil, errors.ErrUnsupported
}
func (tx *Transaction) Commit(ctx context.Context) error { return errors.ErrUnsupported }
func (tx *Transaction) Close() error                     { return nil }

func (t *FileTap) List(ctx context.Context, query Query) (Listing, error) {
	return nil, errors.ErrUnsupported
}
func (t *FileTap) Stage(ctx context.Context, staging Staging) (Output, error) {
	return nil, errors.ErrUnsupported
}
