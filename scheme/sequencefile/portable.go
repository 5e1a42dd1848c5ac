package sequencefile

import (
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

type exported struct {
	First  string
	Fields []exportedField
}

type exportedField struct {
	Field    tuple.Field
	Part     int
	Declared *tuple.Declaration
}

func (sequenceScheme) ReadsPieces() bool { return true }

func (sequenceScheme) Export(learnt scheme.Layout) []byte {
	l := learnt.(*layout)
	e := exported{First: l.first}
	for i, origin := range l.origins {
		e.Fields = append(e.Fields, exportedField{l.fields[i], origin.part, origin.declared})
	}
	return pack.Bytes(e)
}

func (s sequenceScheme) Import(data []byte) (scheme.Layout, error) {
	e, err := pack.Value[exported](data)
	l := &layout{first: e.First, maxRecord: s.maxRecord()}
	for _, f := range e.Fields {
		l.fields, l.origins = append(l.fields, f.Field), append(l.origins, fieldOrigin{f.Part, f.Declared})
	}
	return l, err
}
