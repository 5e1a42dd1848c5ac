package remotetest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

func TestACascadeWhoseMiddleIsRemote(t *testing.T) {
	onEachStore(t, func(t *testing.T, folder store.Location) {
		local, err := store.Parse(t.TempDir())
		Must(t, err)
		remote, out := folder.String(), filepath.Join(local.Path, "out.csv")
		copying := func(name string, from tap.Source, to tap.Sink) *weir.Flow {
			flow, err := weir.Bind(weir.Name(name), weir.Source("in", from), weir.Sink(weir.NewPipe("in"), to))
			Must(t, err)
			return flow
		}
		cascade, err := weir.NewCascade(
			copying("fetch", tap.Files(remote+"/t*.csv", csv.Scheme()), tap.Files(out, csv.Scheme())),
			copying("pick", tap.Files(remote+"/days/day=tue", csv.Scheme()), tap.Files(remote+"/tuesday.csv", csv.Scheme())),
			copying("store", input(t, local, "in.csv", "1,mon", "2,tue"), tap.Files(remote+"/days/", csv.Scheme(), tap.Partition("day"))),
		)
		Must(t, err)
		wantDone := func(want ...string) {
			t.Helper()
			stats, err := cascade.Run(t.Context())
			Must(t, err)
			var done []string
			for _, flow := range stats.Flows {
				if flow.Status == weir.Done {
					done = append(done, flow.Name)
				}
			}
			if !slices.Equal(done, want) {
				t.Fatalf("%q ran, want %q", done, want)
			}
		}
		wantDone("store", "pick", "fetch")
		wantDone()
		input(t, local, "in.csv", "3,tue", "4,tue", "5,wed")
		wantDone("store", "pick", "fetch")
		Must(t, os.Remove(out))
		wantDone("fetch")
		wantRows(t, out, "3", "4")
	})
}
