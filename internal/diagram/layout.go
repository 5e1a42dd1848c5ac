package diagram

import (
	"cmp"
	"slices"
)

// The measures of a drawing, in pixels.
const (
	textSize    = 12
	noteSize    = 10
	columnWidth = 7.3 // of a character of the text
	lineHeight  = 15
	padding     = 8
	boxGap      = 20
	rowGap      = 30
	titleHeight = 22
)

// rowBoxes is the most boxes in a row, so that a broad graph grows down the page.
const rowBoxes = 6

// slot is a place in a row: a box, or a gap through which the arrows of a box in an earlier row pass.
// So no arrow crosses a box.
type slot struct {
	// box is nil for a gap.
	box           *Box
	text, note    []string
	row           int
	x             float64 // of its middle
	width, height float64
	above, below  []*slot
	// gaps are a box's, one in each row down to the last that it points at.
	gaps []*slot
}

type row struct {
	slots       []*slot
	within      []string
	top, height float64
}

// layout places boxes in rows, with every arrow pointing down. Each frame is a band of whole rows.
type layout struct {
	boxes []*slot
	rows  []*row
}

func newLayout(d Diagram) *layout {
	l := &layout{}
	for i := range d.Boxes {
		s := &slot{box: &d.Boxes[i], text: wrap(d.Boxes[i].Text), note: wrap(d.Boxes[i].Note)}
		s.width = max(widest(s.text), widest(s.note)*noteSize/textSize) + 2*padding
		s.height = float64(len(s.text)+len(s.note))*lineHeight + padding
		l.boxes = append(l.boxes, s)
	}
	l.assignRows()
	l.lowerSources()
	l.connect()
	l.arrange()
	return l
}

func widest(lines []string) (width float64) {
	for _, line := range lines {
		width = max(width, float64(columns(line))*columnWidth)
	}
	return width
}

// assignRows puts each box in the first row of its frame that has room, under all that point at it.
func (l *layout) assignRows() {
	first := 0
	for i, s := range l.boxes {
		if i > 0 && !slices.Equal(s.box.Within, l.boxes[i-1].box.Within) {
			first = len(l.rows)
		}
		s.row = first
		for _, arrow := range s.box.Arrows {
			s.row = max(s.row, l.boxes[arrow.From].row+1)
		}
		if s.box.Arrows == nil && i > 0 {
			// Starting near its neighbour in the order keeps unconnected parts from being drawn through one another.
			s.row = max(s.row, l.boxes[i-1].row-2)
		}
		for s.row < len(l.rows) && len(l.rows[s.row].slots) == rowBoxes {
			s.row++
		}
		if s.row == len(l.rows) {
			l.rows = append(l.rows, &row{within: s.box.Within})
		}
		l.rows[s.row].slots = append(l.rows[s.row].slots, s)
	}
}

// lowerSources moves each chain that starts from nothing down to where it is needed, within its frame.
func (l *layout) lowerSources() {
	pointsAt := make([][]*slot, len(l.boxes))
	for _, s := range l.boxes {
		for _, arrow := range s.box.Arrows {
			pointsAt[arrow.From] = append(pointsAt[arrow.From], s)
		}
	}
	loose := make([]bool, len(l.boxes))
	for i, s := range l.boxes {
		arrows := s.box.Arrows
		loose[i] = pointsAt[i] != nil && (len(arrows) == 0 || len(arrows) == 1 && loose[arrows[0].From] && len(pointsAt[arrows[0].From]) == 1)
	}
	for i, s := range slices.Backward(l.boxes) {
		if !loose[i] {
			continue
		}
		to := slices.MinFunc(pointsAt[i], func(a, b *slot) int { return a.row - b.row }).row - 1
		for to > s.row && (len(l.rows[to].slots) == rowBoxes || !slices.Equal(l.rows[to].within, s.box.Within)) {
			to--
		}
		if from := l.rows[s.row]; to > s.row {
			from.slots = slices.DeleteFunc(from.slots, func(other *slot) bool { return other == s })
			s.row, l.rows[to].slots = to, append(l.rows[to].slots, s)
		}
	}
}

// connect links the slots of neighbouring rows. A box's long arrows share its gaps.
func (l *layout) connect() {
	link := func(upper, lower *slot) {
		upper.below, lower.above = append(upper.below, lower), append(lower.above, upper)
	}
	for _, s := range l.boxes {
		for _, arrow := range s.box.Arrows {
			from := l.boxes[arrow.From]
			for r := from.row + len(from.gaps) + 1; r < s.row; r++ {
				gap := &slot{row: r}
				link(from.in(r-1), gap)
				from.gaps, l.rows[r].slots = append(from.gaps, gap), append(l.rows[r].slots, gap)
			}
			link(from.in(s.row-1), s)
		}
	}
}

// in returns a box's slot in its own row, or its gap in a later one.
func (s *slot) in(row int) *slot {
	if row == s.row {
		return s
	}
	return s.gaps[row-s.row-1]
}

// arrange sweeps down and up, moving each slot towards its neighbours in the row before. That undoes most crossings.
func (l *layout) arrange() {
	const sweeps = 6
	above, below := func(s *slot) []*slot { return s.above }, func(s *slot) []*slot { return s.below }
	for range sweeps {
		for _, r := range l.rows {
			r.pullTowards(above)
		}
		for _, r := range slices.Backward(l.rows) {
			r.pullTowards(below)
		}
	}
	for _, r := range l.rows {
		r.pullTowards(above)
	}
}

func (r *row) pullTowards(neighbours func(*slot) []*slot) {
	for _, s := range r.slots {
		if near := neighbours(s); near != nil {
			s.x = 0
			for _, other := range near {
				s.x += other.x / float64(len(near))
			}
		}
	}
	slices.SortStableFunc(r.slots, func(a, b *slot) int { return cmp.Compare(a.x, b.x) })
	r.separate()
}

// separate moves slots apart by as little as it can: those that would overlap form a block around their mean.
func (r *row) separate() {
	type block struct {
		count int
		shift float64
	}
	var blocks []block
	packed := make([]float64, len(r.slots))
	for i, s := range r.slots {
		if i > 0 {
			packed[i] = packed[i-1] + (r.slots[i-1].width+s.width)/2 + boxGap
		}
		b := block{1, s.x - packed[i]}
		for len(blocks) > 0 && blocks[len(blocks)-1].shift > b.shift {
			left := blocks[len(blocks)-1]
			count := left.count + b.count
			b, blocks = block{count, (left.shift*float64(left.count) + b.shift*float64(b.count)) / float64(count)}, blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	i := 0
	for _, b := range blocks {
		for range b.count {
			r.slots[i].x = packed[i] + b.shift
			i++
		}
	}
}
