package flowfile

import (
	"errors"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/tap"
)

const (
	// previewSample is how much of undeclared JSON Lines a preview reads to find the fields.
	previewSample = 4 << 20
	mostBad       = 1000
)

// Preview is a look at the start of a source or pipe.
type Preview struct {
	// Of names it. The default is what the file's first sink takes.
	Of      string
	Records int64
	To      tap.Sink
	// Bad takes what the file's traps would.
	Bad tap.Sink
}

// BindPreview is Bind for a flow that gives only the preview's records to its sink, and writes nothing else: no sink,
// trap or checkpoint of the file's. It reads an incremental source from its start.
func (f *File) BindPreview(params map[string]string, preview Preview, options ...weir.Option) (*weir.Flow, error) {
	own, err := f.build(params, &preview)
	if err != nil {
		return nil, err
	}
	return weir.Bind(slices.Concat(own, options)...)
}

func (b *builder) previewOptions(top, sources mapping) []weir.Option {
	name, at := b.preview.Of, value{b: b}
	if sinks := top.get("sinks").mapping(); name == "" && len(sinks.entries) == 0 {
		top.fail(errors.New("the flow has no sink, so name a source or pipe"))
	} else if name == "" {
		if name = sinks.entries[0].key; sinks.entries[0].mapping().get("from").given() {
			name = sinks.entries[0].mapping().get("from").name()
		}
	}
	options := []weir.Option{weir.Sink(b.input(name, at).Limit(b.preview.Records), b.preview.To)}
	for _, source := range sources.entries {
		if b.streams[source.key].read {
			options = append(options, b.source(source))
		}
	}
	for _, trap := range top.get("traps").mapping().entries {
		// A few records say nothing of a share, so the limit is only there to end the search for good ones.
		if covered := b.streams[trap.key]; trap.key == anyStream || covered != nil && covered.read {
			options = append(options, weir.Trap(trap.key, b.preview.Bad, weir.MaxRecords(mostBad)))
		}
	}
	return options
}

// sampleSize is 0, for the whole input, except in a preview.
func (b *builder) sampleSize() int64 {
	if b.preview == nil {
		return 0
	}
	return previewSample
}
