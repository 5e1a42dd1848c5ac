package flowfile

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// registeredKind returns the kind of a tap whose path is not of files.
func registeredKind(o mapping) (tap.Kind, bool) {
	path := o.get("path")
	for _, item := range path.items() {
		if kind, registered := tap.KindOf(item.text()); registered {
			if path.is(yaml.SequenceNode) {
				item.failf("%s cannot be in a list of paths: give it a source of its own, and merge with from: [a, b]", store.Redact(item.text()))
			}
			return kind, true
		}
	}
	return tap.Kind{}, false
}

// registeredTap calls one of a kind's functions. own are the keys that are not the tap's.
func registeredTap[T tap.Tap](d direction, o mapping, build func(string, tap.Options) T, own ...string) (built T) {
	url := o.get("path").text()
	if build == nil {
		o.get("path").failf("%s cannot be a %s", store.Redact(url), d.noun)
		return built
	}
	options := &askedOptions{mapping: o, asked: own}
	built = build(url, options)
	options.refuseOthers("option of this " + d.noun)
	return built
}

// askedOptions learns a tap's options from the keys that it asks for.
type askedOptions struct {
	mapping mapping
	asked   []string
	nested  []*askedOptions
}

func (o *askedOptions) ask(key string) value {
	o.asked = append(o.asked, key)
	return o.mapping.get(key)
}

func (o *askedOptions) Text(key string) string   { return o.ask(key).text() }
func (o *askedOptions) Bool(key string) bool     { return o.ask(key).bool() }
func (o *askedOptions) Count(key string) int64   { return o.ask(key).count() }
func (o *askedOptions) List(key string) []string { return o.ask(key).words() }

func (o *askedOptions) Choice(key string, words ...string) string { return o.ask(key).choice(words...) }

func (o *askedOptions) Declarations(key string) []tuple.Declaration { return o.ask(key).declarations() }

func (o *askedOptions) Nested(key string) (tap.Options, bool) {
	v := o.ask(key)
	if v.is(yaml.ScalarNode) && !isNull(v.node) {
		return &askedOptions{mapping: mapping{value: v}}, v.bool()
	}
	nested := &askedOptions{mapping: v.mapping()}
	o.nested = append(o.nested, nested)
	return nested, v.given()
}

func (o *askedOptions) refuseOthers(kind string) {
	o.mapping.allow(kind, slices.Compact(slices.Sorted(slices.Values(o.asked)))...)
	for _, nested := range o.nested {
		nested.refuseOthers("key")
	}
}
