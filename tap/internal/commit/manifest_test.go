package commit

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/tap/store"
)

// FuzzRecords checks that no manifest or journal that is accepted names a path outside its output.
func FuzzRecords(f *testing.F) {
	for _, name := range []string{"k=v/part-1.csv", "../up", "/root", "a//b", ".", ""} {
		m := Manifest{Version: Version, Run: NewRun(), Fields: []Field{{"a", "decimal(4,2)"}}, Batches: []Batch{{Files: []File{{Name: name}}}}}
		for _, record := range []any{m, Journal{Version: Version, Peers: []string{"/a"}, Removed: []string{name}, Manifest: m}} {
			content, _ := json.Marshal(record)
			f.Add(content, name != "")
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, folder bool) {
		place := Place{Location: store.Location{Path: "/out"}, Folder: folder}
		var names []string
		m, _ := parseManifest(content, folder)
		if j, err := parseJournal(content, folder); err == nil {
			m, names = &j.Manifest, slices.Clone(j.Removed)
			if staged := place.Staged(m.Run, len(j.Added())); strings.Contains(staged, "..") {
				t.Fatalf("stages at %s", staged)
			}
		}
		for file := range m.Files() {
			names = append(names, file.Name)
		}
		for _, name := range withFolders(names) {
			if at := place.Path(name); folder && !strings.HasPrefix(at, "/out/") || !folder && at != "/out" {
				t.Fatalf("%q leads to %s", name, at)
			}
		}
		if m == nil {
			return
		}
		for _, field := range m.Written() {
			if err := field.Type.Validate(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
