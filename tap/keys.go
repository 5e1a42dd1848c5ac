package tap

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// keyField is a field that key=value folders supply. It is for one goroutine at a time.
type keyField struct {
	tuple.Field
	key    string
	parser *text.Parser // nil for a string
}

// newKeyField finds a key's declaration as a header's is found: whatever its letter case.
func newKeyField(key string, s scheme.Scheme) (*keyField, error) {
	declaration := tuple.Declare(key, tuple.String)
	if declarer, ok := s.(scheme.Declarer); ok {
		for _, d := range declarer.Declared() {
			if strings.EqualFold(d.Name, key) {
				if declaration = d; d.Name == key {
					break
				}
			}
		}
	}
	k := &keyField{Field: declaration.Field(), key: key}
	if k.Type == tuple.String {
		return k, nil
	}
	var err error
	k.parser, err = text.NewParser(declaration, text.Marks{})
	return k, err
}

// value returns a column of one row: the field's value below those folders.
func (k *keyField) value(pairs []hive.Pair) (*tuple.Column, error) {
	pair := pairs[slices.IndexFunc(pairs, func(p hive.Pair) bool { return p.Key == k.key })]
	if !utf8.ValidString(pair.Value) {
		return nil, tuple.BadValue(k.Name, pair.Value, "is not valid UTF-8")
	}
	raw := &tuple.Column{Type: tuple.String, Strings: []string{pair.Value}}
	if pair.Null {
		raw.SetNull(0)
	}
	if k.parser == nil {
		return raw, nil
	}
	var faults tuple.Faults
	typed := tuple.NewColumn(k.Type)
	if k.parser.Parse(raw, typed, &faults); faults.Len() > 0 {
		return nil, faults.All()[0].Err
	}
	for i, s := range typed.Strings { // The parser reuses its memory.
		typed.Strings[i] = strings.Clone(s)
	}
	return typed, nil
}

func keyFields(pairs []hive.Pair, s scheme.Scheme) (keys []*keyField, fields tuple.Fields, err error) {
	for _, pair := range pairs {
		k, err := newKeyField(pair.Key, s)
		if err != nil {
			return nil, nil, err
		}
		keys, fields = append(keys, k), append(fields, k.Field)
	}
	return keys, fields, nil
}

func keyNames(pairs []hive.Pair) []string {
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i] = pair.Key
	}
	return names
}

// checkKeys makes sure that all files are below the same keys. A null for a missing one could hide a column's values.
func checkKeys(files []*file) error {
	first := files[0]
	wanted := slices.Sorted(slices.Values(keyNames(first.keys)))
	for _, f := range files[1:] {
		if len(f.keys)+len(wanted) > 0 && !slices.Equal(wanted, slices.Sorted(slices.Values(keyNames(f.keys)))) {
			return fmt.Errorf("%s is below folders with the keys %q, but %s below %q: move one, or narrow the path",
				first.name, keyNames(first.keys), f.name, keyNames(f.keys))
		}
	}
	return nil
}

// pruner rules out key=value folders by a query's conditions. What it cannot judge, it leaves for the flow to report.
type pruner struct {
	tap        *FileTap
	conditions []*expr.Expr
	scheme     scheme.Scheme
	levels     map[string]*pruneLevel // by the keys
}

// pruneLevel holds the conditions that need only some keys.
type pruneLevel struct {
	keys       []*keyField
	conditions []*expr.Program
	evaluators []*expr.Evaluator
}

func (p *pruner) rulesOut(ctx context.Context, f *folder) bool {
	if len(p.conditions) == 0 || !p.findScheme(ctx, f) {
		return false
	}
	level := p.level(f.keys)
	folder := &tuple.Batch{Len: 1, Columns: make([]*tuple.Column, len(level.keys))}
	for i, k := range level.keys {
		folder.Columns[i], _ = k.value(f.keys)
	}
	for i, condition := range level.conditions {
		if slices.ContainsFunc(condition.Reads(), func(at int) bool { return folder.Columns[at] == nil }) {
			continue
		}
		var faults tuple.Faults
		if holds := level.evaluators[i].Eval(folder, &faults); faults.Len() == 0 && (holds.IsNull(0) || !holds.Bools[0]) {
			return true
		}
	}
	return false
}

// findScheme is for the declarations, which are needed before the walk has found a file. So it may look ahead for one.
func (p *pruner) findScheme(ctx context.Context, near *folder) bool {
	if p.levels != nil {
		return p.scheme != nil
	}
	p.levels = map[string]*pruneLevel{}
	if p.scheme, _ = p.tap.schemeOfPaths(); p.scheme == nil {
		for near.parent != nil {
			near = near.parent
		}
		_, _ = near.first(ctx, func(f *file) bool {
			p.scheme, _ = p.tap.schemeOf([]string{f.name})
			return p.scheme != nil
		})
	}
	return p.scheme != nil
}

func (p *pruner) level(pairs []hive.Pair) *pruneLevel {
	id := strings.Join(keyNames(pairs), "\x00")
	if level := p.levels[id]; level != nil {
		return level
	}
	keys, fields, _ := keyFields(pairs, p.scheme)
	level := &pruneLevel{keys: keys}
	for _, condition := range p.conditions {
		if program, err := condition.BindCondition(fields); err == nil && len(condition.Fields()) > 0 {
			level.conditions, level.evaluators = append(level.conditions, program), append(level.evaluators, program.NewEvaluator())
		}
	}
	p.levels[id] = level
	return level
}
