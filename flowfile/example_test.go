package flowfile_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weir/weir/flowfile"
)

func Example() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	file, err := flowfile.Read("../examples/hits.yaml")
	if err != nil {
		log.Fatal(err)
	}
	flow, err := file.Bind(map[string]string{"log": "../examples/access.log", "out": filepath.Join(folder, "hits.csv")})
	if err != nil {
		log.Fatal(err)
	}
	stats, err := flow.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stats.Name, stats.Status, stats.Read, stats.Written)
	// Output: hits done 24 5
}
