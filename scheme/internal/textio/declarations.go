package textio

import (
	"fmt"
	"slices"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// ValidateDeclarations reports declarations that are wrong whatever the data.
func ValidateDeclarations(declared []tuple.Declaration, marks text.Marks) error {
	for _, d := range declared {
		if _, err := text.NewParser(d, marks); err != nil {
			return err
		}
	}
	if name, found := FieldsOf(declared).Repeated(); found {
		return fmt.Errorf("field %q is declared twice", name)
	}
	return nil
}

// Without returns the declarations that have none of those names.
func Without(declared []tuple.Declaration, names []string) []tuple.Declaration {
	return slices.DeleteFunc(slices.Clone(declared), func(d tuple.Declaration) bool { return slices.Contains(names, d.Name) })
}

// FieldsOf returns the declared fields.
func FieldsOf(declared []tuple.Declaration) tuple.Fields {
	fields := make(tuple.Fields, len(declared))
	for i, d := range declared {
		fields[i] = d.Field()
	}
	return fields
}

// Converter turns one worker's columns of text into their declared types.
type Converter struct {
	declared []tuple.Declaration
	marks    text.Marks
	site     text.Site
	parsers  []*text.Parser // made when first needed, since most fields of a wide file are not in use
	texts    tuple.Column
}

// NewConverter takes declarations that have passed ValidateDeclarations.
func NewConverter(declared []tuple.Declaration, marks text.Marks, site text.Site) *Converter {
	return &Converter{declared: declared, marks: marks, site: site, parsers: make([]*text.Parser, len(declared)), texts: tuple.Column{Type: tuple.String}}
}

// Texts returns a column of n strings, to be filled for Convert.
func (c *Converter) Texts(n int) *tuple.Column {
	c.texts.Reset(n)
	return &c.texts
}

// Convert fills out with the latest Texts as values of a field.
func (c *Converter) Convert(field int, out *tuple.Column, faults *tuple.Faults) {
	if c.parsers[field] == nil {
		parser, err := text.NewParser(c.declared[field], c.marks)
		if err != nil {
			panic(err)
		}
		c.parsers[field], parser.Site = parser, c.site
	}
	c.parsers[field].Parse(&c.texts, out, faults)
}
