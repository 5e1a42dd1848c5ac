package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand runs a line of the user's, which cmd.exe must get as it was typed.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd.exe")
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + line + `"`}
	return process
}
