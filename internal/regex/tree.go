package regex

import (
	"regexp/syntax"
	"slices"
)

// counts returns how often re repeats its parts: once, unless it is a repeat.
func counts(re *syntax.Regexp) (least, most int) {
	switch {
	case re.Op == syntax.OpStar:
		return 0, unbounded
	case re.Op == syntax.OpPlus:
		return 1, unbounded
	case re.Op == syntax.OpQuest:
		return 0, 1
	case re.Op != syntax.OpRepeat:
		return 1, 1
	case re.Max < 0:
		return re.Min, unbounded
	}
	return re.Min, re.Max
}

// needsAllParts reports whether each of re's parts takes part in every match of re.
func needsAllParts(re *syntax.Regexp) bool {
	least, _ := counts(re)
	return least > 0 && re.Op != syntax.OpAlternate
}

func canBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, canBeEmpty)
	}
	return !needsAllParts(re) || !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
}

// optionalSlots returns the slots of the groups that a match can do without.
func optionalSlots(re *syntax.Regexp, optional bool) (slots []int) {
	if optional && re.Op == syntax.OpCapture {
		slots = []int{2 * re.Cap, 2*re.Cap + 1}
	}
	for _, sub := range re.Sub {
		slots = append(slots, optionalSlots(sub, optional || !needsAllParts(re))...)
	}
	return slots
}

// requiredText returns the longest literal that every match holds.
func requiredText(re *syntax.Regexp) (longest string) {
	if re.Op == syntax.OpLiteral && !slices.ContainsFunc(re.Rune, func(r rune) bool { return !isExact(r, re.Flags) }) {
		return string(re.Rune)
	}
	if !needsAllParts(re) {
		return ""
	}
	for _, sub := range re.Sub {
		if text := requiredText(sub); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}
