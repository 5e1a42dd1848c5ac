package flowfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
)

// Step adds a program's own work to a pipe, given the keys under the step's name. Its error is a mistake in the flow.
type Step func(p *weir.Pipe, options tap.Options) (*weir.Pipe, error)

// Format is a program's own scheme.
type Format struct {
	// Extensions, such as ".fix", choose it where a tap names no format.
	Extensions []string
	// Options are the keys that Scheme may ask for.
	Options []string
	Scheme  func(options tap.Options) scheme.Scheme
}

var registeredSteps []stepKind

// RegisterStep lets flow files use a step of that name, and panics if the name is taken. Call it as the program starts,
// before [weir.ServeIfWorker]. A flow whose step has a closure is never up to date, unless it is bound with [weir.Pure].
func RegisterStep(name string, step Step) {
	if _, taken := stepNamed(name); taken {
		panic(fmt.Sprintf("flowfile.RegisterStep: the name %q is taken", name))
	}
	registeredSteps = append(registeredSteps, stepKind{name: name, add: func(p *weir.Pipe, v value, _ mapping) *weir.Pipe {
		options := &askedOptions{mapping: v.mapping()}
		added, err := step(p, options)
		if options.refuseOthers("key"); err != nil || added == nil {
			v.fail(cmp.Or(err, fmt.Errorf("the step %s gave no pipe", name)))
			return p
		}
		// The options are logic, but a closure hides what it captures. They may be secret, so only their hash shows.
		mark := op.Identity()
		mark.Label = fmt.Sprintf("end of %s %.8x", name, sha256.Sum256([]byte(v.spelling())))
		return added.Each(mark).At(v.place())
	}})
}

// spelling is the same for values that differ only in layout.
func (v value) spelling() string {
	var parts []string
	switch {
	case v.is(yaml.MappingNode):
		for _, e := range v.mapping().sorted() {
			parts = append(parts, e.key, e.spelling())
		}
	case v.is(yaml.SequenceNode):
		for _, item := range v.items() {
			parts = append(parts, item.spelling())
		}
	case v.given() && !isNull(v.node):
		return v.word()
	}
	return fmt.Sprintf("%q", parts)
}

// RegisterFormat is [RegisterStep] for a format. [tap.Register] does the same for a tap.
func RegisterFormat(name string, f Format) {
	if _, taken := formatNamed(name); taken {
		panic(fmt.Sprintf("flowfile.RegisterFormat: the name %q is taken", name))
	}
	formats = append(formats, format{
		name: name, extensions: f.Extensions, reading: f.Options, writing: f.Options,
		scheme: func(o mapping) scheme.Scheme { return f.Scheme(&askedOptions{mapping: o}) },
	})
}
