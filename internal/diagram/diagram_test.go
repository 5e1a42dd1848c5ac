package diagram

import (
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func randomDiagram(random *rand.Rand) (d Diagram) {
	step, node := 0, 0
	for i := range random.IntN(60) {
		if random.IntN(12) == 0 {
			step, node = step+random.IntN(2), node+1
		}
		box := Box{Text: strings.Repeat("word ", random.IntN(20)), Within: []string{fmt.Sprint("step ", step), fmt.Sprint("node ", node)}}
		for range min(i, random.IntN(3)) {
			box.Arrows = append(box.Arrows, Arrow{From: random.IntN(i)})
		}
		d.Boxes = append(d.Boxes, box)
	}
	return d
}

func TestNothingOverlapsAndArrowsPointDown(t *testing.T) {
	for seed := range uint64(200) {
		d := randomDiagram(rand.New(rand.NewPCG(seed, 0)))
		w := &drawing{layout: newLayout(d)}
		w.stack()
		w.fit()
		for _, r := range w.rows {
			edge := 0.0
			for _, s := range r.slots {
				if s.x-s.width/2 < edge+boxGap-0.01 || s.x+s.width/2 > w.width || r.top+s.height > w.height {
					t.Fatalf("seed %d: a slot of row %d overlaps its neighbour or the margin", seed, s.row)
				}
				edge = s.x + s.width/2
			}
		}
		for i, s := range w.boxes {
			for _, f := range w.frames {
				top := w.rows[s.row].top
				if inside := f.top < top && top+s.height < f.bottom; inside != (s.box.Within[f.depth] == f.title) {
					t.Fatalf("seed %d: box %d is on the wrong side of the frame %s", seed, i, f.title)
				}
			}
			if slices.ContainsFunc(s.box.Arrows, func(a Arrow) bool { return w.boxes[a.From].row >= s.row }) {
				t.Fatalf("seed %d: an arrow to box %d does not point down", seed, i)
			}
		}
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"": nil,
		"aggregate by [city], buyers = countDistinct(user)": {"aggregate by [city], buyers =", "countDistinct(user)"},
		"s3://bucket/warehouse/sales/2026/orders.parquet":   {"s3://bucket/warehouse/sales/2026/", "orders.parquet"},
		strings.Repeat("東", 20):                             {strings.Repeat("東", 18), "東東"},
		strings.Repeat("x", 500):                            append(slices.Repeat([]string{strings.Repeat("x", 36)}, 3), strings.Repeat("x", 35)+"…"),
	} {
		if got := wrap(text); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

const (
	awkward = "<i>&amp;\"\\N]]>\x00\xff\n"
	asShown = `<i>&amp;"\N]]>\x00\xff\n`
)

var awkwardDiagram = Diagram{Title: awkward, Boxes: []Box{
	{Text: awkward, Within: []string{awkward}},
	{Text: awkward, Note: awkward, Arrows: []Arrow{{From: 0, Label: awkward, Dashed: true}}},
}}

func wantAwkwardTexts(t *testing.T, svg string) {
	t.Helper()
	var texts []string
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			break
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "text" {
			texts = append(texts, "")
			err = decoder.DecodeElement(&texts[len(texts)-1], &start)
		}
		if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
	}
	if !slices.Equal(texts, slices.Repeat([]string{asShown}, 5)) {
		t.Errorf("the texts are %q, want five of %q", texts, asShown)
	}
}

func TestTextStaysTextInSVG(t *testing.T) { wantAwkwardTexts(t, awkwardDiagram.SVG()) }

func TestTextStaysTextInGraphviz(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("it needs Graphviz")
	}
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin = strings.NewReader(awkwardDiagram.DOT())
	svg, err := dot.Output()
	if err != nil {
		t.Fatal(err)
	}
	wantAwkwardTexts(t, string(svg))
}
