package rules

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// AssertTemporaryScheme refuses a chosen scheme that would not give a temporary tap's fields back with their types.
var AssertTemporaryScheme = plan.Assert("assert-temporary-scheme", plan.PostSteps, plan.Is[plan.Temporary](), func(_ *plan.Graph, m plan.Match) error {
	e := m.Elements[0]
	chosen, written := e.Operator.(plan.Temporary).Stored(e)
	read, err := readBack(chosen, written)
	if err == nil && !slices.Equal(read, written) {
		err = fmt.Errorf("it would read %s back as %s: declare the fields to the scheme, or choose another", written, read)
	}
	return err
})

// readBack returns the fields of a file without records.
func readBack(s scheme.Scheme, fields tuple.Fields) (tuple.Fields, error) {
	format, err := s.Format(scheme.Target{Fields: fields})
	if err != nil {
		return nil, err
	}
	footer, err := format.Footer(nil)
	if err != nil {
		return nil, err
	}
	content := slices.Concat(format.Header(), footer)
	file := scheme.File{
		Name: "an empty file", Size: int64(len(content)), Own: true,
		Stream: func(context.Context) (io.ReadCloser, error) { return inMemory{bytes.NewReader(content)}, nil },
		Seek:   func(context.Context) (scheme.ReaderAtCloser, error) { return inMemory{bytes.NewReader(content)}, nil },
	}
	layout, err := s.Open(context.Background(), scheme.Probe{Files: []scheme.File{file}, Workers: 1})
	if err != nil {
		return nil, err
	}
	return layout.Fields(), nil
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }
