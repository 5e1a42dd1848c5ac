//go:build unix

package main

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

var (
	//go:embed workloads
	workloads embed.FS
	//go:embed data.sql
	generator string
)

type bench struct {
	duckdb, data, scratch string
	scale                 float64
	seed, runs            int
}

func workloadNames() (names []string) {
	entries, _ := workloads.ReadDir("workloads")
	for _, entry := range entries {
		if name, isFlow := strings.CutSuffix(entry.Name(), ".yaml"); isFlow {
			names = append(names, name)
		}
	}
	return names
}

func (b *bench) weir() string { return filepath.Join(b.scratch, "weir") }

// prepare builds weir, and writes the data unless this generator has written it already.
func (b *bench) prepare() (err error) {
	if _, err := output(exec.Command("go", "build", "-o", b.weir(), "github.com/weir/weir/cmd/weir")); err != nil {
		return err
	}
	if b.data, err = filepath.Abs(b.data); err != nil {
		return err
	}
	script := fmt.Sprintf("SET VARIABLE scale = %g;\nSET VARIABLE seed = %d;\n%s", b.scale, b.seed, generator)
	stamp := filepath.Join(b.data, "written-by.sql")
	if written, _ := os.ReadFile(stamp); string(written) == script {
		return nil
	}
	if err := os.MkdirAll(b.data, 0o777); err != nil {
		return err
	}
	if _, err := output(b.sql(b.data, script)); err != nil {
		return err
	}
	return os.WriteFile(stamp, []byte(script), 0o666)
}

func (b *bench) sql(folder, script string) *exec.Cmd {
	command := exec.Command(b.duckdb, "-bail", "-noheader", "-list")
	command.Dir, command.Stdin = folder, strings.NewReader(script)
	return command
}

func output(command *exec.Cmd) (string, error) {
	var complaint strings.Builder
	command.Stderr = &complaint
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(command.Path), err, &complaint)
	}
	return strings.TrimSpace(string(printed)), nil
}

type result struct {
	about                 string
	duckdb, weir, library cost
}

type cost struct {
	seconds float64
	bytes   int64
}

func (c cost) String() string { return fmt.Sprintf("%.2f s, %d MB", c.seconds, c.bytes>>20) }

// race runs each tool in turn, and then compares the commands' outputs.
func (b *bench) race(name string) (r result, err error) {
	flow, err := workloads.ReadFile("workloads/" + name + ".yaml")
	if err != nil {
		return r, err
	}
	query, err := workloads.ReadFile("workloads/" + name + ".sql")
	if err != nil {
		return r, err
	}
	r.about, _, _ = strings.Cut(strings.TrimPrefix(string(flow), "# "), ".\n")
	flowFile, expected, actual := filepath.Join(b.scratch, name+".yaml"), filepath.Join(b.scratch, "expected"), filepath.Join(b.scratch, "actual")
	if err := os.WriteFile(flowFile, flow, 0o666); err != nil {
		return r, err
	}
	script := strings.NewReplacer("$data", quoted(b.data), "$out", quoted(expected)).Replace(string(query))
	for range b.runs {
		if err := r.duckdb.improve(b.sql(b.scratch, script), expected); err != nil {
			return r, err
		}
		if err := r.library.improve(libraryRun(flowFile, b.data, actual), actual); err != nil {
			return r, err
		}
		if err := r.weir.improve(exec.Command(b.weir(), "run", flowFile, "-p", "data="+b.data, "-p", "out="+actual), actual); err != nil {
			return r, err
		}
	}
	return r, b.compare(expected, actual, strings.HasPrefix(script, "-- ordered"))
}

// quoted escapes text for the inside of an SQL string.
func quoted(text string) string { return strings.ReplaceAll(text, "'", "''") }

// improve runs a command that writes into an empty folder, and keeps its cost if it is the fastest so far.
func (c *cost) improve(command *exec.Cmd, folder string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	began := time.Now()
	if _, err := output(command); err != nil {
		return err
	}
	if seconds := time.Since(began).Seconds(); c.seconds == 0 || seconds < c.seconds {
		c.seconds, c.bytes = seconds, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS != "darwin" {
			c.bytes <<= 10
		}
	}
	return nil
}
