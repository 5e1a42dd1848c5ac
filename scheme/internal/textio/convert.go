package textio

import (
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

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
