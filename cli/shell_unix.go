//go:build unix

package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand runs a line of the user's. If ctx ends, so does all that the line has started.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	return process
}
