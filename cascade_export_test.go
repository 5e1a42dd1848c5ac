package weir

import "github.com/weir/weir/tap"

// WrapSources puts a test's own tap in front of each source.
func (f *Flow) WrapSources(wrap func(tap.Source) tap.Source) {
	_ = f.Close()
	for _, s := range f.sources {
		s.tap = wrap(s.tap)
	}
}

// With changes a setting of a flow that is bound already.
func (f *Flow) With(option Option) { option.apply(f, option.place) }

// Memory returns the bytes that the flow may use at this moment.
func (f *Flow) Memory() int64 { return f.memory }
