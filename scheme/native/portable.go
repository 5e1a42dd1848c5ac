package native

import (
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

type exported struct {
	Stored tuple.Fields
	Shown  []int
}

// ReadsPieces is false, as only the frames before one say where it starts.
func (native) ReadsPieces() bool { return false }

func (native) Export(learnt scheme.Layout) []byte {
	l := learnt.(layout)
	return pack.Bytes(exported{l.stored, l.shown})
}

func (native) Import(data []byte) (scheme.Layout, error) {
	e, err := pack.Value[exported](data)
	return layout{stored: e.Stored, shown: e.Shown}, err
}
