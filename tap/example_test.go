package tap_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weir/weir"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
)

// Write a folder for each value of a field, and list it.
func ExamplePartition() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	type reading struct {
		Station string
		Height  int
	}
	readings := weir.NewPipe("readings")
	flow, err := weir.Connect(
		weir.Source("readings", values.From([]reading{{"north", 3}, {"south/east", 5}})),
		weir.Sink(readings, tap.Files(folder+"/tides/", csv.Scheme(), tap.Partition("station"))),
	)
	if err == nil {
		_, err = flow.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	partitions, _ := filepath.Glob(filepath.Join(folder, "tides", "station=*"))
	for _, partition := range partitions {
		fmt.Println(filepath.Base(partition))
	}
	// Output:
	// station=north
	// station=south%2Feast
}
