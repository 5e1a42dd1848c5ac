package weir

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/weir/weir/plan"
)

// logic returns a hash of all that the flow does to its input, or "" if closures keep that from being known.
func (f *Flow) logic() (string, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, f.graph.Hash())
	for e := range f.graph.All() {
		if len(e.Inputs) == 0 {
			fmt.Fprintf(sum, "%q\n", f.sourceNamed(e.Pipe).tap.Logic())
		}
	}
	for _, s := range f.sinks {
		fmt.Fprintf(sum, "%q\n", s.tap.Logic())
	}
	for _, t := range f.traps {
		fmt.Fprintf(sum, "%q %q %s\n", t.name, t.tap.Logic(), t.limit)
	}
	if f.hasClosures() && !f.pure {
		return "", nil
	}
	if fmt.Fprintf(sum, "%q\n", f.version); f.hasClosures() && f.version == "" {
		binary, err := binaryHash()
		if err != nil {
			return "", fmt.Errorf("reading this program, which is the logic of its pure closures: %w", err)
		}
		sum.Write(binary)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (f *Flow) hasClosures() bool { return f.has(isClosure) }

func (f *Flow) has(wanted func(*plan.Element) bool) bool {
	for e := range f.graph.All() {
		if wanted(e) {
			return true
		}
	}
	return false
}

func isClosure(e *plan.Element) bool {
	each, _ := e.Operator.(plan.Each)
	every, isEvery := e.Operator.(plan.Every)
	return each.Function.Closure || isEvery && every.Operation.HasClosure()
}

var binaryHash = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return sum.Sum(nil), err
})
