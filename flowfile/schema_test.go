package flowfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

type schemaObject struct {
	Properties map[string]json.RawMessage
	Defs       map[string]schemaObject `json:"$defs"`
}

func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	var root schemaObject
	if err := json.Unmarshal([]byte(JSONSchema), &root); err != nil {
		t.Fatal(err)
	}
	root.Defs["root"] = root
	const source, sink = "sources: {a: {path: a.csv}}\n", "sinks: {a: {path: b.csv}}\n"
	step := func(text string) string { return source + "pipes: {p: [{from: a}, " + text + "]}\n" + sink }
	flows := map[string]string{
		"root": "%s: x", "typedParameter": "params: {n: {%s: x}}", "fileSource": "sources: {a: {%s: x}}", "fileSink": source + "sinks: {a: {%s: x}}",
		"fullDeclaration": "sources: {a: {path: a.csv, fields: {n: {%s: x}}}}", "trap": source + sink + "traps: {a: {%s: x}}", "step": step("{%s: x}"),
	}
	for _, name := range []string{"parse", "tokenize", "explode", "unpivot", "sample", "group", "join"} {
		flows[name] = step("{" + name + ": {%s: x}}")
	}
	for name, flow := range flows {
		count := 0
		for key := range root.Defs[name].Properties {
			if name == "step" && slices.ContainsFunc(stepKinds(), func(k stepKind) bool { return slices.Contains(k.beside, key) }) {
				continue
			}
			count++
			if _, err := bind(fmt.Sprintf(flow, key)); err != nil && regexp.MustCompile(`unknown [a-z ]+ "`+key+`"`).MatchString(err.Error()) {
				t.Errorf("%s: %v", name, err)
			}
		}
		// With as many keys as the parser says that it knows, the schema lacks none.
		_, err := bind(fmt.Sprintf(flow, "qqqqqqqqqqqqqqqq"))
		_, listed, lists := strings.Cut(fmt.Sprint(err), "choose from ")
		if lists && strings.Count(listed, ",")+1 != count || !lists && !strings.Contains(fmt.Sprint(err), fmt.Sprintf("of the %d known", count)) {
			t.Errorf("the schema has %d keys for %s, but the parser says: %v", count, name, err)
		}
	}
}

// documentedFlows returns the examples, and the whole flows in the manual.
func documentedFlows(t *testing.T) (flows []string) {
	for _, pattern := range []string{"../*.md", "../docs/*.md", "../examples/*.yaml", "../examples/nightly/*.yaml", "../bench/workloads/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if filepath.Ext(path) == ".yaml" {
				flows = append(flows, string(content))
			}
			for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(content), -1) {
				if strings.Contains(block[1], "sources:") && strings.Contains(block[1], "sinks:") && !strings.Contains(block[1], "://") {
					flows = append(flows, block[1])
				}
			}
		}
	}
	return flows
}

func TestTheSchemaAndTheParserAgreeOnWholeFlows(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(JSONSchema))
	if err == nil {
		err = compiler.AddResource("flow.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("flow.json")
	validate := func(text string) error {
		var flow any
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, ".inf", "1")), &flow); err != nil { // JSON has no infinity.
			return err
		}
		encoded, _ := json.Marshal(flow)
		flow, _ = jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
		return schema.Validate(flow)
	}
	documented, samples := documentedFlows(t), sampleFlows(t)
	t.Chdir(t.TempDir())
	for _, text := range slices.Concat(documented, samples) {
		if _, err := bind(text); err != nil && slices.Contains(documented, text) {
			t.Errorf("%s\nis refused: %v", text, err)
		} else if invalid := validate(text); err == nil && invalid != nil {
			t.Errorf("%s\nbinds, but: %v", text, invalid)
		}
	}
	for _, wrong := range []string{"sources: {a: {path: a.csv, delimeter: x}}\nsinks: {}", "sources: {}\nsinks: {}\npipes: {p: [{join: {with: a, kind: both}}]}"} {
		if validate(wrong) == nil {
			t.Errorf("%s\nis valid", wrong)
		}
	}
}
