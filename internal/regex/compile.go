package regex

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

type op uint8

const (
	opPass    op = iota // only what every step does
	opSpan              // as many members as there are, counted in bytes, never given back
	opFixed             // a few members
	opGreedy            // as many members as there are, then fewer
	opLazy              // as few members as are needed, then more
	opBranch            // next, or else other
	opContext           // a condition on the characters around the position
	opMatch
)

const unbounded = math.MaxInt / 2

// step saves the position in the slot open, does its op, saves the position in the slot close, expects its text,
// and goes on to next. Slot 0 stands for none.
type step struct {
	op          op
	bytewise    bool // a run's counts may be taken as bytes
	possessive  bool // giving back part of a run cannot help
	context     syntax.EmptyOp
	open, close int
	min, max    int
	class       *class
	text        literal
	next, other *step
	// onward is what can be at the position where the op is done, and otherwise where other starts.
	onward, otherwise *scanner
	idle              *scanner // the ASCII members of a lazy run at which nothing onward can start
}

// program is a pattern as steps, with what is known of where its matches can be.
type program struct {
	start    *step
	optional []int    // the slots that a match may leave unset
	anchored bool     // a match starts where the text does
	required string   // every match holds this
	prefix   string   // every match starts with this
	barren   *scanner // no match starts with one of these; nil if one can start anywhere
	token    *class   // the matches that are not empty are the longest runs of this class
}

// maxSteps bounds the memory that counted repeats of groups can take.
const maxSteps = 4000

type compiler struct {
	steps       []*step
	classes     map[*syntax.Regexp]*class
	unsupported bool
}

// compile returns nil for a pattern that the steps cannot express.
func compile(tree *syntax.Regexp) *program {
	c := compiler{classes: map[*syntax.Regexp]*class{}}
	start := c.emit(tree, c.add(step{op: opMatch}))
	if c.unsupported {
		return nil
	}
	p := &program{start: start, optional: optionalSlots(tree, false), required: requiredText(tree)}
	optimize(p, c.steps)
	return p
}

// add keeps steps in such an order that, loops aside, each comes after those that it leads to.
func (c *compiler) add(s step) *step {
	c.steps = append(c.steps, &s)
	c.unsupported = c.unsupported || len(c.steps) > maxSteps
	return &s
}

var contexts = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// emit returns the first of the steps that match re and go on to next.
func (c *compiler) emit(re *syntax.Regexp, next *step) *step {
	if c.unsupported {
		return next
	}
	if context, ok := contexts[re.Op]; ok {
		return c.add(step{op: opContext, context: context, next: next})
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		next = c.emitLiteral(re, next)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		next = c.emitRepeat(re, 1, 1, false, next)
	case syntax.OpCapture:
		next = c.emit(re.Sub[0], c.add(step{close: 2*re.Cap + 1, next: next}))
		next = c.add(step{open: 2 * re.Cap, next: next})
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = c.emit(sub, next)
		}
	case syntax.OpAlternate:
		rest := c.emit(re.Sub[len(re.Sub)-1], next)
		for _, sub := range slices.Backward(re.Sub[:len(re.Sub)-1]) {
			rest = c.add(branch(c.emit(sub, next), rest, false))
		}
		next = rest
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		least, most := counts(re)
		next = c.emitRepeat(re.Sub[0], least, most, re.Flags&syntax.NonGreedy != 0, next)
	default:
		c.unsupported = true
	}
	return next
}

func branch(more, fewer *step, lazy bool) step {
	if lazy {
		more, fewer = fewer, more
	}
	return step{op: opBranch, next: more, other: fewer}
}

// isExact reports whether a literal character matches its own bytes and no others.
func isExact(r rune, flags syntax.Flags) bool {
	return r != utf8.RuneError && utf8.ValidRune(r) && len(spellings(r, flags)) == 2
}

func (c *compiler) emitLiteral(re *syntax.Regexp, next *step) *step {
	for rest := re.Rune; len(rest) > 0 && !c.unsupported; {
		cut := len(rest)
		for cut > 0 && isExact(rest[cut-1], re.Flags) {
			cut--
		}
		if cut < len(rest) {
			next = c.add(step{text: newLiteral(string(rest[cut:])), next: next})
		} else {
			cut--
			c.unsupported = !utf8.ValidRune(rest[cut])
			next = c.add(step{op: opGreedy, class: newClass(spellings(rest[cut], re.Flags)), min: 1, max: 1, next: next})
		}
		rest = rest[:cut]
	}
	return next
}

func (c *compiler) emitRepeat(body *syntax.Regexp, least, most int, lazy bool, next *step) *step {
	if ranges, ok := rangesOf(body); ok {
		if c.classes[body] == nil {
			c.classes[body] = newClass(ranges)
		}
		c.unsupported = body.Op == syntax.OpLiteral && !utf8.ValidRune(body.Rune[0])
		run := step{op: opGreedy, class: c.classes[body], min: least, max: most, next: next}
		if lazy {
			run.op = opLazy
		}
		return c.add(run)
	}
	if most == unbounded {
		// What regexp makes of a loop that can go round without moving follows from its own instructions.
		if canBeEmpty(body) {
			c.unsupported = true
			return next
		}
		loop := c.add(step{})
		first := c.emit(body, loop)
		*loop = branch(first, next, lazy)
		if next = loop; least > 0 {
			next, least = first, least-1
		}
	} else {
		exit := next
		for range most - least {
			next = c.add(branch(c.emit(body, next), exit, lazy))
		}
	}
	for range least {
		next = c.emit(body, next)
	}
	return next
}
