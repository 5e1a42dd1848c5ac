package flowfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v4"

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
	tried := map[string]bool{}
	for _, text := range flows {
		file, err := Parse("flow.yaml", []byte(text))
		if err != nil {
			continue // Some scripts show what broken YAML does.
		}
		eachValue(file.root, "", func(n *yaml.Node, key string) {
			original, role := *n, fmt.Sprint(key, n.Kind)
			if tried[role] {
				return
			}
			for _, *n = range wrong {
				n.Line = original.Line
				if _, err := file.Bind(nil, weir.Memory(1<<30)); err != nil && !hasLine(err, text) {
					t.Errorf("%s\nwith line %d changed: got %v, want a mistake with its line", text, n.Line, err)
				}
			}
			*n, tried[role] = original, true
		})
	}
}

func eachValue(n *yaml.Node, key string, visit func(n *yaml.Node, key string)) {
	visit(n, key)
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			eachValue(child, key+"[]", visit)
		} else if i%2 == 1 {
			eachValue(child, n.Content[i-1].Value, visit)
		}
	}
}
