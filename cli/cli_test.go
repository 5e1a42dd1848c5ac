package cli

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"weir": Main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			root, err := filepath.Abs("..")
			env.Setenv("REPOSITORY", root)
			// The race detector otherwise waits for a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return err
		},
	})
}

// exits is "exits STATUS COMMAND...": the command must fail with that status, and without a panic.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND...")
	}
	err := ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); !exited || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if !strings.HasPrefix(ts.ReadFile("stderr"), "weir: ") {
		ts.Fatalf("standard error does not start with a message")
	}
}
