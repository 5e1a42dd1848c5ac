//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial saves the tutorial's files, and runs its console blocks, in order.
func TestTutorial(t *testing.T) {
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	folder := t.TempDir()
	shell := func(script, input string) string {
		command := exec.Command("sh", "-c", script)
		command.Dir, command.Stdin, command.Env = folder, strings.NewReader(input), append(os.Environ(), "GORACE=atexit_sleep_ms=0")
		printed, _ := command.CombinedOutput() // What it prints shows a failure.
		return regexp.MustCompile(` in [\d.]+ s\n`).ReplaceAllString(string(printed), " in 0.01 s\n")
	}
	shell("mkdir logs && cat > logs/access.log", read("../examples/access.log"))

	commands := 0
	for _, block := range regexp.MustCompile("(?s)(?:`([\\w.]+)`:\n\n)?```(\\w*)\n(.*?)```\n").FindAllStringSubmatch(read("../docs/tutorial.md"), -1) {
		switch file, language, text := block[1], block[2], block[3]; language {
		case "yaml":
			shell("cat >> "+file, text)
		case "go":
			if !strings.HasSuffix(read(filepath.Join("../examples/robots", file)), text) {
				t.Error("the tutorial's program is not the example that tests run")
			}
		case "console":
			for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(text, -1)[1:] {
				command, want, _ := strings.Cut(step, "\n")
				if commands++; shell("("+command+") > .printed 2>&1; cat .printed", "") != want {
					t.Fatalf("$ %s\n%s\nwant\n%s", command, read(filepath.Join(folder, ".printed")), want)
				}
			}
		}
	}
	if commands < 10 {
		t.Errorf("found only %d commands", commands)
	}
}
