package jvm

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/weir/weir/internal/engine"
)

//go:embed weir-bridge.jar
var jar []byte

const (
	// logVariable names a file to which the JVM's output is added.
	logVariable = "WEIR_BRIDGE_LOG"
	// patience is how long the JVM may take to kill its jobs and clean up.
	patience = time.Minute
)

// process is the JVM that runs the bridge.
type process struct {
	command *exec.Cmd
	// folder holds the jar and the worker.
	folder string
	// log is a file, so that the JVM can still write after the driver's death.
	log string
	// earlier is the size of what other sessions wrote to it.
	earlier int64
	exited  chan struct{}
	conn    net.Conn
}

// start returns once the JVM has connected. After an error, nothing is left.
func start(ctx context.Context, settings engine.Settings, launch launcher) (_ *process, err error) {
	p := &process{exited: make(chan struct{})}
	if p.folder, err = os.MkdirTemp("", "weir-bridge-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(p.folder)
		}
	}()
	jarFile := filepath.Join(p.folder, "weir-bridge.jar")
	if p.command, err = launch(jarFile, settings); err != nil {
		return nil, err
	}
	if err := errors.Join(os.WriteFile(jarFile, jar, 0o644), copyWorker(settings.Worker, filepath.Join(p.folder, "weir-worker"))); err != nil {
		return nil, err
	}
	if p.log = os.Getenv(logVariable); p.log == "" {
		p.log = filepath.Join(p.folder, "log")
	}
	log, err := os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.earlier, _ = log.Seek(0, io.SeekEnd) // A terminal has no end.
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()

	password := rand.Text()
	p.command.Stdin = strings.NewReader(fmt.Sprintf("%d\n%s\n", listener.Addr().(*net.TCPAddr).Port, password))
	p.command.Stdout, p.command.Stderr = log, log
	detach(p.command)
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.exited)
		_ = p.command.Wait() // ended tells how.
	}()
	select {
	case p.conn = <-accept(listener, password):
		return p, nil
	case <-p.exited:
		return nil, p.ended()
	case <-ctx.Done():
		p.kill()
		return nil, context.Cause(ctx)
	}
}

// copyWorker also keeps the session safe from a new build of the program.
func copyWorker(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return fmt.Errorf("the worker cannot be read: %w", err)
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// accept gives the first connection that knows the password, since any user of the machine can connect.
func accept(listener net.Listener, password string) <-chan net.Conn {
	known := make(chan net.Conn, 1)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				timeout := time.AfterFunc(patience, func() { conn.Close() })
				given := make([]byte, len(password))
				if _, err := io.ReadFull(conn, given); err == nil && subtle.ConstantTimeCompare(given, []byte(password)) == 1 && timeout.Stop() {
					known <- conn
				} else {
					conn.Close()
				}
			}()
		}
	}()
	return known
}

// stop hangs up, at which the JVM kills its jobs, cleans up and exits.
func (p *process) stop() (err error) {
	p.conn.Close()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.kill()
		err = errors.New("the cluster's client did not stop in time, so its jobs may still run")
	}
	return errors.Join(err, os.RemoveAll(p.folder))
}

func (p *process) kill() {
	killGroup(p.command.Process)
	<-p.exited
}

// ended returns the error for a JVM that has exited unasked, with its last words.
func (p *process) ended() error {
	const lastLines = 15
	var log []byte
	if info, err := os.Stat(p.log); err == nil && info.Mode().IsRegular() {
		log, _ = os.ReadFile(p.log) // The error is of use without it.
	}
	var lines []string
	for line := range strings.Lines(string(log[min(p.earlier, int64(len(log))):])) {
		if !strings.HasPrefix(line, "\t") && !strings.HasPrefix(line, "WARNING: ") && !strings.Contains(line, " INFO ") {
			lines = append(lines, line)
		}
	}
	words := strings.Join(lines[max(0, len(lines)-lastLines):], "")
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s ended (%s)\n%s", p.command.Path, p.command.ProcessState, words)))
}
