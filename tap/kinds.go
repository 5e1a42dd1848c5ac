package tap

import (
	"strings"
	"sync"

	"github.com/weir/weir/tuple"
)

// Kind makes the taps of a flow file whose path is a URL of one scheme, and that are not files. A function is nil if
// there is no such tap. Neither may touch the store, and a wrong URL is for the tap's own validation to report.
type Kind struct {
	Source func(url string, options Options) Source
	Sink   func(url string, options Options) Sink
}

// Options are the keys beside a tap's path, with their parameters replaced. An absent key gives the zero value. So does a
// wrong value, which the flow file reports with its line, as it does any key that the [Kind] did not ask for.
type Options interface {
	Text(key string) string
	// Choice is Text that must be one of some words.
	Choice(key string, words ...string) string
	Bool(key string) bool
	// Count is a whole number, 0 or more.
	Count(key string) int64
	// List is a list of texts, or one alone.
	List(key string) []string
	// Declarations are written as the fields of a CSV source are.
	Declarations(key string) []tuple.Declaration
	// Nested returns the keys below a key. true stands for no keys, and false for the key's absence.
	Nested(key string) (options Options, given bool)
}

var kinds sync.Map

// Register lets flow files use URLs that start with scheme://. A tap's package calls it when it is imported.
func Register(scheme string, kind Kind) { kinds.Store(strings.ToLower(scheme), kind) }

// KindOf returns what was registered for a URL's scheme.
func KindOf(url string) (Kind, bool) {
	scheme, _, isURL := strings.Cut(url, "://")
	kind, registered := kinds.Load(strings.ToLower(scheme))
	if !isURL || !registered {
		return Kind{}, false
	}
	return kind.(Kind), true
}
