package flowfile

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/weir/weir"
)

// sampleFlows returns the flow files of the command's tests, which use every step and option.
func sampleFlows(t testing.TB) []string {
	var flows []string
	scripts, _ := filepath.Glob("../cli/testdata/*.txtar")
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".yaml") {
				flows = append(flows, strings.ReplaceAll(string(file.Data), ": null", ": a.csv"))
			}
		}
	}
	if len(flows) == 0 {
		t.Fatal("found no flow files")
	}
	return flows
}

func hasLine(err error, text string) bool {
	mistake, is := errors.AsType[*weir.FlowError](err)
	return is && mistake.Place.File == "flow.yaml" && mistake.Place.Line >= 1 && mistake.Place.Line <= int64(len(text)+1)
}

func FuzzBind(f *testing.F) {
	for _, flow := range sampleFlows(f) {
		f.Add(flow)
	}
	f.Chdir(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := bind(text); err != nil && !hasLine(err, text) {
			t.Errorf("got %v, want a mistake with its line", err)
		}
	})
}

// TestEveryValueOfTheWrongKind reaches what random bytes seldom do: valid YAML with one wrong part.
func TestEveryValueOfTheWrongKind(t *testing.T) {
	flows := sampleFlows(t)
	t.Chdir(t.TempDir())
	wrong := []yaml.Node{
		{Kind: yaml.ScalarNode, Tag: "!!null"},
		{Kind: yaml.ScalarNode, Tag: "!!str"},
		{Kind: yaml.ScalarNode, Tag: "!!int", Value: "-1"},
		{Kind: yaml.SequenceNode},
		{Kind: yaml.MappingNode},
	}
	for _, text := range flows {
		file, err := Parse("flow.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for nodes := []*yaml.Node{file.root}; len(nodes) > 0; nodes = nodes[1:] {
			n, original := nodes[0], *nodes[0]
			for _, *n = range wrong {
				n.Line = original.Line
				if _, err := file.Bind(nil, weir.Memory(1<<30)); err != nil && !hasLine(err, text) {
					t.Errorf("%s\nwith line %d changed: got %v, want a mistake with its line", text, n.Line, err)
				}
			}
			*n, nodes = original, append(nodes, original.Content...)
		}
	}
}
