package rules_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/explain"
)

var update = flag.Bool("update", false, "rewrite the expected plans in testdata/rules")

// A script, testdata/rules/RULE.txt, is cases with a blank line between them:
//
//	# Why the rule fires here.
//	plan fires=top-n must-not-fire=other,rules
//	out: [from: orders, sort: [-total], limit: 3]
//	----
//	the plan or the error, which -update writes
//
// The body is the pipes of a flow file. It may read any of dataSources, and each pipe whose
// name starts with "out" is written. More directives:
//
//	platform=NAME  one of the connectors; local by default
//	assembly=NAME  one of the assemblies, in place of a body
//	trap=NAMES     sources and pipes that have a trap
//	without=RULES  rules to take out of the registries
//	alone          of the optional rules keep only those that the case names, and do not search
//	with=RULES     more of them for alone to keep
//	no-optimize, no-assertions
//	steps          show the plan's steps, not its graph
//
// An assert fires if it is why the flow is refused, or why a registry withdraws.
type scriptCase struct {
	// input is all before "----".
	input, body, want string
	directives        map[string][]string
}

func readScript(t *testing.T, path string) []scriptCase {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []scriptCase
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n")), "\n\n") {
		c := scriptCase{directives: map[string][]string{}}
		c.input, c.want, _ = strings.Cut(block+"\n", "----\n")
		for line := range strings.Lines(c.input) {
			if words := strings.Fields(line); words[0] == "plan" {
				for _, directive := range words[1:] {
					name, values, _ := strings.Cut(directive, "=")
					c.directives[name] = append(c.directives[name], strings.Split(values, ",")...)
				}
			} else if words[0] != "#" {
				c.body += line
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func TestScripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/rules/*.txt")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			var rewritten []string
			for _, c := range readScript(t, path) {
				got := c.run(t)
				if rewritten = append(rewritten, c.input+"----\n"+got); got != c.want && !*update {
					t.Errorf("%sgave\n%sbut should give\n%s", c.input, got, c.want)
				}
			}
			if *update {
				if err := os.WriteFile(path, []byte(strings.Join(rewritten, "\n")), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestEveryRuleHasBothKindsOfCase(t *testing.T) {
	for _, rule := range allRules() {
		cases := readScript(t, "testdata/rules/"+rule.Name+".txt")
		for _, directive := range []string{"fires", "must-not-fire"} {
			if !slices.ContainsFunc(cases, func(c scriptCase) bool { return slices.Contains(c.directives[directive], rule.Name) }) {
				t.Errorf("the script of %s has no case with %s=%[1]s", rule.Name, directive)
			}
		}
	}
}

func TestEveryScriptHasItsRule(t *testing.T) {
	paths, _ := filepath.Glob("testdata/rules/*.txt")
	for _, path := range paths {
		if name := strings.TrimSuffix(filepath.Base(path), ".txt"); !isRegistered(name) {
			t.Errorf("no platform has the rule %s", name)
		}
	}
}

func isRegistered(name string) bool {
	return slices.ContainsFunc(allRules(), func(r plan.Rule) bool { return r.Name == name })
}

func (c scriptCase) has(directive string) bool { return c.directives[directive] != nil }

func (c scriptCase) run(t *testing.T) string {
	connector := connectors["local"]
	for _, name := range c.directives["platform"] {
		connector = connectors[name]
	}
	var failed watcher
	connector.Planner = connector.Planner.Map(c.narrow).Map(failed.watch)
	var planned *plan.Plan
	flow, err := c.bind(weir.Platform(connector), weir.Optimize(!c.has("no-optimize")))
	if err == nil {
		defer flow.Close()
		planned, err = flow.Plan(t.Context())
	}
	fired := failed.rules
	if err == nil {
		for _, step := range planned.Proof.Steps {
			fired = append(fired, step.Rule)
		}
	}
	for directive, want := range map[string]bool{"fires": true, "must-not-fire": false} {
		for _, name := range c.directives[directive] {
			if !isRegistered(name) || slices.Contains(fired, name) != want {
				t.Errorf("%s%s=%s does not hold: the rules that fired are %v, and the error is %v", c.input, directive, name, fired, err)
			}
		}
	}
	switch {
	case err != nil && len(failed.rules) == 0:
		t.Fatalf("%s%v", c.input, err)
	case err != nil:
		return fmt.Sprintln("error:", err)
	case c.has("steps"):
		planned.Taps = nil
		return explain.Steps(planned)
	}
	return explain.Tree(&planned.Graph)
}

func (c scriptCase) narrow(registry plan.Registry) plan.Registry {
	registry = registry.Without(c.directives["without"]...)
	if c.has("alone") {
		named := slices.Concat(c.directives["fires"], c.directives["must-not-fire"], c.directives["with"])
		registry.Rules = slices.DeleteFunc(registry.Rules, func(r plan.Rule) bool { return r.Optional && !slices.Contains(named, r.Name) })
		registry.Search = nil
	}
	return registry
}

func (c scriptCase) bind(options ...weir.Option) (*weir.Flow, error) {
	if c.has("no-assertions") {
		options = append(options, weir.Assertions(op.NoAssertions))
	}
	for _, name := range c.directives["assembly"] {
		return weir.Bind(append(assemblies[name](), options...)...)
	}
	var pipes, sources, sinks, traps string
	for line := range strings.Lines(c.body) {
		pipes += "  " + line
		if name, _, _ := strings.Cut(line, ":"); strings.HasPrefix(name, "out") {
			sinks += fmt.Sprintf("  %s: %s\n", name, sinkOf(name))
		}
	}
	words := strings.FieldsFunc(c.body, func(r rune) bool { return strings.ContainsRune(" \n[]{},:", r) })
	for _, name := range slices.Sorted(maps.Keys(dataSources)) {
		if slices.Contains(words, name) {
			sources += fmt.Sprintf("  %s: %s\n", name, dataSources[name])
		}
	}
	text := "pipes:\n" + pipes + "sources:\n" + sources + "sinks:\n" + sinks
	for _, name := range c.directives["trap"] {
		traps += fmt.Sprintf("  %q: {path: never/traps.jsonl}\n", name)
	}
	if traps != "" {
		text += "traps:\n" + traps
	}
	file, err := flowfile.Parse("flow.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return file.Bind(nil, options...)
}

// watcher notes the asserts that fail.
type watcher struct {
	mu    sync.Mutex
	rules []string
}

func (w *watcher) watch(registry plan.Registry) plan.Registry {
	registry.Rules = slices.Clone(registry.Rules)
	for i, rule := range registry.Rules {
		registry.Rules[i].Apply = func(g *plan.Graph, m plan.Match) (bool, error) {
			fired, err := rule.Apply(g, m)
			if err != nil && rule.Kind == plan.Asserts {
				w.mu.Lock()
				defer w.mu.Unlock()
				w.rules = append(w.rules, rule.Name)
			}
			return fired, err
		}
	}
	return registry
}
