package jvm

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps a console's Ctrl-C from the JVM, which must live to kill its jobs.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }
