package expr

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

var stringOperators = family{
	"contains":   stringTest(strings.Contains),
	"startsWith": stringTest(strings.HasPrefix),
	"endsWith":   stringTest(strings.HasSuffix),
}

var stringFunctions = family{
	"len":     {usage: "len(s)", takes: []parameter{textOrRaw}, bind: total(tuple.Int, length)},
	"lower":   {usage: "lower(s)", takes: []parameter{aString}, bind: newCaseMap(unicode.ToLower, 'A', 'Z').bind},
	"upper":   {usage: "upper(s)", takes: []parameter{aString}, bind: newCaseMap(unicode.ToUpper, 'a', 'z').bind},
	"trim":    {usage: "trim(s)", takes: []parameter{aString}, bind: total(tuple.String, trim)},
	"replace": {usage: "replace(s, old, new)", takes: []parameter{aString, aString, aString}, bind: total(tuple.String, replace)},
	"split":   {usage: "split(s, separator)", takes: []parameter{aString, aString}, bind: total(tuple.JSON, split)},
	"sha256":  {usage: "sha256(s)", takes: []parameter{textOrRaw}, bind: total(tuple.String, digest)},
	"substring": {
		usage: "substring(s, start) or substring(s, start, end)", takes: []parameter{aString, anInt, anInt}, optional: 1,
		bind: total(tuple.String, substring),
	},
}

// total binds a function that has a result for all arguments.
func total(t tuple.Type, k rowKernel) func(args []*node) (*node, error) {
	return func(args []*node) (*node, error) { return byRow(t, k, args...), nil }
}

func stringTest(holds func(s, part string) bool) function {
	return function{takes: []parameter{aString, aString}, bind: total(tuple.Bool, func(f *frame, row int) error {
		f.out.Bools[row] = holds(f.args[0].Strings[row], f.args[1].Strings[row])
		return nil
	})}
}

func concatenate(f *frame, row int) error {
	a, b := f.args[0].Strings[row], f.args[1].Strings[row]
	f.out.Strings[row] = f.arena.Keep(append(append(f.arena.Reserve(len(a)+len(b)), a...), b...))
	return nil
}

func length(f *frame, row int) error {
	s := f.args[0].Strings[row]
	if f.args[0].Type == tuple.Bytes {
		f.out.Ints[row] = int64(len(s))
	} else {
		f.out.Ints[row] = int64(utf8.RuneCountInString(s))
	}
	return nil
}

func trim(f *frame, row int) error {
	f.out.Strings[row] = strings.TrimSpace(f.args[0].Strings[row])
	return nil
}

func replace(f *frame, row int) error {
	s, old, replacement := f.args[0].Strings[row], f.args[1].Strings[row], f.args[2].Strings[row]
	before, rest, found := strings.Cut(s, old)
	if !found || old == "" {
		f.out.Strings[row] = s
		return nil
	}
	built := f.arena.Reserve(len(s) + len(replacement))
	for found {
		built = append(append(built, before...), replacement...)
		before, rest, found = strings.Cut(rest, old)
	}
	f.out.Strings[row] = f.arena.Keep(append(built, before...))
	return nil
}

func substring(f *frame, row int) error {
	s, start := f.args[0].Strings[row], max(f.args[1].Ints[row], 0)
	s = s[offsetOf(s, start):]
	if len(f.args) == 3 {
		s = s[:offsetOf(s, max(f.args[2].Ints[row], start)-start)]
	}
	f.out.Strings[row] = s
	return nil
}

// offsetOf returns where a character starts, counting from 0, or the end of s if it has no such.
func offsetOf(s string, character int64) int {
	for at := range s {
		if character == 0 {
			return at
		}
		character--
	}
	return len(s)
}

func split(f *frame, row int) error {
	s, separator := f.args[0].Strings[row], f.args[1].Strings[row]
	built := append(f.arena.Reserve(2*len(s)+4), '[')
	for part := range strings.SplitSeq(s, separator) {
		if len(built) > 1 {
			built = append(built, ',')
		}
		built = text.AppendQuoted(built, part)
	}
	f.out.Strings[row] = f.arena.Keep(append(built, ']'))
	return nil
}

func digest(f *frame, row int) error {
	sum := sha256.Sum256(tuple.ViewBytes(f.args[0].Strings[row]))
	f.out.Strings[row] = f.arena.Keep(hex.AppendEncode(f.arena.Reserve(2*len(sum)), sum[:]))
	return nil
}
