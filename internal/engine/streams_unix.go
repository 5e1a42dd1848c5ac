//go:build unix

package engine

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// takeStandardStreams moves the pipes to the parent out of the reach of user code and of the programs that it starts.
func takeStandardStreams() (in, out *os.File, err error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer null.Close()
	in, inErr := take(unix.Stdin, int(null.Fd()))
	out, outErr := take(unix.Stdout, unix.Stderr)
	return in, out, errors.Join(inErr, outErr)
}

func take(descriptor, replacement int) (*os.File, error) {
	moved, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	widenPipe(moved)
	return os.NewFile(uintptr(moved), "the pipe to the task's JVM"), unix.Dup2(replacement, descriptor)
}
