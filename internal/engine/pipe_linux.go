package engine

import "golang.org/x/sys/unix"

// widenPipe lets a block pass with few context switches. A refusal costs only speed.
func widenPipe(descriptor int) { _, _ = unix.FcntlInt(uintptr(descriptor), unix.F_SETPIPE_SZ, 1<<20) }
