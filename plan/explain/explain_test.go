package explain_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/explain"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/platform/tez"
)

func planRandomFlow(t *testing.T, seed uint64, connector platform.Connector) (*plan.Plan, plan.Registry) {
	t.Helper()
	flow, err := weir.Bind(append(oracle.GenerateSized(seed, 3).Bind(oracle.Settings{}).Options, weir.Platform(connector))...)
	if err != nil {
		t.Fatal(err)
	}
	defer flow.Close()
	planned, err := flow.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	registry, _ := flow.Registries().Registry(planned.Proof.Registry)
	return planned, registry
}

func TestEachFormatShowsEachElement(t *testing.T) {
	for _, connector := range []platform.Connector{local.Connector(), hadoop.Connector(), tez.Connector()} {
		for seed := range uint64(12) {
			planned, _ := planRandomFlow(t, seed, connector)
			text, dot, svg := explain.Text(planned), explain.DOT(planned), explain.SVG(planned)
			if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil {
				t.Fatalf("%s, seed %d: %v", connector.Name, seed, err)
			}
			inPipelines := elementsInJSON(t, explain.JSON(planned))
			for e := range planned.Graph.All() {
				times := func(in, before string) int { return strings.Count(in, fmt.Sprintf("%s#%d ", before, e.ID)) }
				if times(text, "\n      ") != 1 || times(dot, `label="`) != 1 || times(svg, ">") != 1 || !slices.Contains(inPipelines, e.ID) {
					t.Fatalf("%s, seed %d: some format does not show #%d once\n%s", connector.Name, seed, e.ID, text)
				}
			}
		}
	}
}

func elementsInJSON(t *testing.T, text string) (found []plan.ID) {
	t.Helper()
	type stream struct {
		Input    plan.ID
		Elements []plan.ID
	}
	var shown struct {
		Steps []struct {
			After []int
			Nodes []struct{ Pipelines, Accumulated []stream }
		}
	}
	if err := json.Unmarshal([]byte(text), &shown); err != nil {
		t.Fatal(err)
	}
	for i, step := range shown.Steps {
		if step.After == nil || slices.ContainsFunc(step.After, func(earlier int) bool { return earlier > i }) {
			t.Errorf("step %d comes after %v", i+1, step.After)
		}
		for _, node := range step.Nodes {
			for _, s := range slices.Concat(node.Pipelines, node.Accumulated) {
				found = append(append(found, s.Input), s.Elements...)
			}
		}
	}
	return found
}

func TestATraceGoesFromTheStartToThePlan(t *testing.T) {
	for seed := range uint64(3) {
		planned, registry := planRandomFlow(t, seed, hadoop.Connector())
		folder := t.TempDir()
		if err := explain.Trace(t.Context(), folder, planned, registry); err != nil {
			t.Fatal(err)
		}
		graphs, _ := filepath.Glob(filepath.Join(folder, "0*.txt"))
		if len(graphs) != len(planned.Proof.Steps)+1 {
			t.Fatalf("%d steps gave the graphs %v", len(planned.Proof.Steps), graphs)
		}
		for path, want := range map[string]*plan.Graph{graphs[0]: &planned.Start, graphs[len(graphs)-1]: &planned.Graph} {
			if got, _ := os.ReadFile(path); string(got) != explain.Tree(want) {
				t.Errorf("%s has\n%sbut should have\n%s", path, got, explain.Tree(want))
			}
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	connector := hadoop.Connector()
	connector.Properties = map[string]string{"queue": "nightly", "table": "postgres://ada:sesame@db/sales"}
	for _, name := range []string{"fs.s3a.secret.key", "fs.s3a.access.key", "ssl.keystore.Password", "spark.executorEnv.API_KEY", "session.token"} {
		connector.Properties[name] = "sesame"
	}
	planned, _ := planRandomFlow(t, 1, connector)
	for _, shown := range []string{explain.Text(planned), explain.JSON(planned)} {
		if strings.Contains(shown, "sesame") || !strings.Contains(shown, "nightly") {
			t.Errorf("got\n%s", shown)
		}
	}
}
