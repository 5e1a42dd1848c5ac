//go:build unix

package main

import (
	"context"
	"log"
	"os"
	"os/exec"

	"github.com/weir/weir/flowfile"
)

const libraryVariable = "WEIR_BENCH_LIBRARY"

// libraryRun is this program as one that calls the Go API, and so leaves the garbage collector as it finds it.
func libraryRun(flowFile, data, out string) *exec.Cmd {
	self, _ := os.Executable()
	command := exec.Command(self, flowFile, data, out)
	command.Env = append(os.Environ(), libraryVariable+"=1")
	return command
}

// serveLibraryRun returns only if the process is not one.
func serveLibraryRun() {
	if os.Getenv(libraryVariable) == "" {
		return
	}
	cascade, err := flowfile.Cascade(os.Args[1:2], map[string]string{"data": os.Args[2], "out": os.Args[3]})
	if err == nil {
		_, err = cascade.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
