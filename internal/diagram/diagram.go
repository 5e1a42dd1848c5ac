// Package diagram draws boxes and arrows: as DOT for Graphviz, and as SVG with a layout of its own.
// All text is shown as it is, whatever it holds.
package diagram

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/weir/weir/internal/label"
)

// Diagram is a graph without cycles.
type Diagram struct {
	Title string
	// Boxes each come after those that point at them, and those of one frame come together.
	Boxes []Box
}

// Box is a vertex.
type Box struct {
	Text string
	// Note is smaller print under the text, and Tip is shown when the pointer rests on the box.
	Note, Tip string
	Style     Style
	// Within has the titles of the frames around it, from the outside in.
	Within []string
	Arrows []Arrow
}

// Arrow leads to a Box from the one with the index From.
type Arrow struct {
	From   int
	Label  string
	Dashed bool
}

// Style is the colours of a box.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Storage
	Exchange
	Good
	Warning
	Bad
)

var palette = [...]struct{ fill, line string }{
	Plain: {"#ffffff", "#6e7781"}, Storage: {"#ddf4ff", "#0969da"}, Exchange: {"#fff1e5", "#bc4c00"},
	Good: {"#dafbe1", "#1a7f37"}, Warning: {"#fff8c5", "#9a6700"}, Bad: {"#ffebe9", "#cf222e"},
}

// sharedFrames counts the frames that two boxes are both in.
func sharedFrames(a, b []string) (shared int) {
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}

// The most text in a box. Its tip can hold the rest.
const (
	lineColumns = 36
	mostLines   = 4
)

// columns is the width of some text in a monospaced font.
func columns(text string) (count int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			count++
		}
		count++
	}
	return count
}

// wrap makes text printable and breaks it into lines, after a space or a slash where it can.
func wrap(text string) (lines []string) {
	for rest := []rune(label.Printable(text)); len(rest) > 0; {
		end := min(len(rest), lineColumns)
		for columns(string(rest[:end])) > lineColumns {
			end--
		}
		if end < len(rest) && len(lines) == mostLines-1 {
			return append(lines, string(rest[:end-1])+"…")
		}
		for at := end; end < len(rest) && at > end/2; at-- {
			if rest[at] == ' ' || rest[at-1] == '/' {
				end = at
				break
			}
		}
		lines, rest = append(lines, strings.TrimSpace(string(rest[:end]))), rest[end:]
	}
	return lines
}
