package weir_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/weir/weir"

// layers are those of docs/architecture.md, with the internal packages that each may be the first to use.
var layers = [][]string{
	{"tuple", "internal/label", "internal/suggest", "internal/jsonscan", "internal/short"},
	{"expr", "internal/regex"},
	{"op", "internal/binding", "internal/usercode", "internal/sortkey"},
	{"scheme", "internal/pack", "internal/memory", "internal/rows", "internal/guardpage"},
	{"tap"},
	{"plan", "internal/diagram"},
	{"internal/exec", "internal/hashtable", "internal/sorter", "internal/spill"},
	{"internal/cluster", "internal/engine", "internal/direct"},
	{"platform"},
	{"."},
	{"flowfile", "weirtest", "internal/oracle", "internal/tabletest"},
	{"cli", "internal/glance", "internal/report", "cmd", "bench", "examples"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folders []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
	})
}

// dependencies returns all that each of our packages links, with ours named from the module's root.
func dependencies(t *testing.T) map[string][]string {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(strings.NewReplacer(module+"/", "./", module, "./.").Replace(string(listed))) {
		paths := strings.Fields(line)
		all[strings.TrimPrefix(paths[0], "./")] = paths[1:]
	}
	return all
}

func TestPackagesImportOnlyWhatTheyMay(t *testing.T) {
	// optional maps what is linked only on request to the packages that are that request.
	optional := map[string][]string{
		"github.com/aws":          {"tap/s3", "cmd"},
		"github.com/colinmarc":    {"tap/hdfs", "cmd"},
		"github.com/apache":       {"tap/cassandra", "cmd"},
		"github.com/tsuna":        {"tap/hbase", "cmd"},
		"github.com/go-zookeeper": {"tap/hbase", "cmd"},
		"github.com/parquet-go":   {"scheme/parquet", "flowfile", "internal/tabletest", "internal/glance", "internal/report", "cli", "cmd", "bench", "examples"},
		"./internal/engine/jvm":   {"platform/hadoop", "platform/spark", "platform/tez", "internal/tabletest", "cli", "cmd", "examples"},
	}
	for path, linked := range dependencies(t) {
		if layerOf(path) < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, other := range linked {
			if own, isOurs := strings.CutPrefix(other, "./"); isOurs && layerOf(own) > layerOf(path) {
				t.Errorf("%s depends on %s, of a later layer", path, own)
			}
			for heavy, users := range optional {
				if within(other, heavy) && !slices.ContainsFunc(users, func(user string) bool { return within(path, user) }) {
					t.Errorf("%s links %s", path, other)
				}
			}
		}
	}
}
