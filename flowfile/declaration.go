package flowfile

import (
	"go.yaml.in/yaml/v4"

	"github.com/weir/weir/tuple"
)

// declarations reads {name: TYPE, name: {type, format, zone, path}, ...}.
func (v value) declarations() []tuple.Declaration {
	if v.is(yaml.SequenceNode) {
		v.failf("%s must give each name a type, as in {id: int, note: string}, but this is a list", v.label)
	}
	var declared []tuple.Declaration
	for _, e := range v.mapping().entries {
		declared = append(declared, e.declaration())
	}
	return declared
}

func (e entry) declaration() tuple.Declaration {
	if e.is(yaml.MappingNode) {
		return e.options("type", "format", "zone", "path").declaration(e.key)
	}
	return tuple.Declare(e.key, e.fieldType())
}

func (m mapping) declaration(name string) tuple.Declaration {
	return tuple.Declaration{
		Name: name, Type: m.need("type").fieldType(),
		Format: m.get("format").text(), Zone: m.get("zone").text(), Path: m.get("path").text(),
	}
}

func (v value) fieldType() tuple.Type {
	t, err := tuple.ParseType(v.text())
	if err != nil {
		v.fail(err)
		return tuple.String
	}
	return t
}
