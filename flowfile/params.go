package flowfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

type parameters struct {
	names []string
	// texts are for ${name}, and values for params.name.
	texts  map[string]string
	values expr.Params
	// defaults are those that have yet to become texts. They may use other parameters.
	defaults map[string]value
	// substituted counts the bytes that have taken the place of ${name}.
	substituted int
}

func (b *builder) declareParameters(section value, given map[string]string) {
	declared := section.mapping()
	p := &b.params
	*p = parameters{texts: map[string]string{}, values: expr.Params{}, defaults: map[string]value{}}
	for _, e := range declared.entries {
		p.names, p.defaults[e.key] = append(p.names, e.key), e.value
		if e.is(yaml.MappingNode) {
			p.defaults[e.key] = e.options("type", "default", "format", "zone").get("default")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := p.defaults[name]; !known {
			section.fail(suggest.Unknown("parameter", name, p.names))
		}
		p.texts[name] = given[name]
	}
	for _, e := range declared.entries {
		p.values[e.key] = typedParameter(e, e.parameter(e.key))
	}
}

// parameter returns the text of a parameter that v uses.
func (v value) parameter(name string) string {
	p := &v.b.params
	if text, known := p.texts[name]; known || v.b.err != nil {
		return text
	}
	fallback, waiting := p.defaults[name]
	delete(p.defaults, name)
	switch {
	case !waiting && slices.Contains(p.names, name):
		v.failf("the default of the parameter %q depends on itself", name)
	case !waiting:
		v.fail(fmt.Errorf("%w (declare it under params, or write $${ for a literal ${)", suggest.Unknown("parameter", name, p.names)))
	case !fallback.given() || isNull(fallback.node):
		fallback.failf("the parameter %q has no default: give it a value, as in -p %s=VALUE", name, name)
	default:
		p.texts[name] = fallback.text()
	}
	return p.texts[name]
}

func typedParameter(e entry, typed string) *tuple.Column {
	asText := &tuple.Column{Type: tuple.String, Strings: []string{typed}}
	if !e.is(yaml.MappingNode) || !e.mapping().get("type").given() {
		return asText
	}
	declaration := e.mapping().declaration(e.key)
	if e.b.err != nil || declaration.Type == tuple.String {
		return asText
	}
	parser, err := text.NewParser(declaration, text.Marks{})
	if err != nil {
		e.fail(err)
		return asText
	}
	var faults tuple.Faults
	converted := tuple.NewColumn(declaration.Type)
	parser.Parse(asText, converted, &faults)
	switch {
	case faults.Len() > 0:
		e.failf("the parameter %q is wrong: %w", e.key, faults.All()[0].Err)
	case strings.TrimSpace(typed) == "":
		e.failf("the parameter %q is empty, but needs a value of type %s", e.key, declaration.Type)
	}
	return converted
}

// substitute replaces each ${name} in some of v's text. What takes its place is never looked at again.
func (v value) substitute(s string) string {
	return replaceReferences(s, func(rest string) (replacement, after string) {
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			v.failf("a ${ is never closed with }: for a literal one write $${")
		}
		replacement = v.parameter(name)
		if v.b.params.substituted += len(replacement); v.b.params.substituted > maxExpansion {
			v.failf("parameters expand the file to over the limit of 4 MB")
			return "", ""
		}
		return replacement, after
	})
}

// replaceReferences turns $${ into ${, and hands replace the text after any other ${.
func replaceReferences(s string, replace func(rest string) (replacement, after string)) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "${")
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case strings.HasSuffix(before, "$"):
			out.WriteString("{")
		default:
			var replacement string
			replacement, rest = replace(rest)
			out.WriteString(replacement)
		}
		s = rest
	}
}
