package enginetest

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Await waits for something that another process does.
func Await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

// AwaitProcess waits for a file that holds the id of a process, and returns that.
func AwaitProcess(t *testing.T, file string) (id int) {
	t.Helper()
	Await(t, file, func() bool {
		mark, _ := os.ReadFile(file)
		id, _ = strconv.Atoi(string(mark))
		return id != 0
	})
	return id
}

// AwaitExit waits for the end of a process.
func AwaitExit(t *testing.T, id int) {
	t.Helper()
	Await(t, "the worker's end", func() bool {
		// A worker whose parent has died may stay a zombie.
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
		process, err := os.FindProcess(id)
		return err != nil || process.Signal(syscall.Signal(0)) != nil || bytes.Contains(status, []byte(") Z "))
	})
}
