package retry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

var errBroken = errors.New("broken")

func TestDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, start := 0, time.Now()
		fail := func() error { calls++; return errBroken }
		always := func(error) bool { return true }
		if err := Do(t.Context(), time.Minute, func(error) bool { return false }, fail); err != errBroken || calls != 1 {
			t.Errorf("a lasting fault gave %v after %d calls", err, calls)
		}
		err := Do(t.Context(), time.Minute, always, fail)
		if spent := time.Since(start); err != errBroken || spent < time.Minute || spent > time.Minute+longestDelay || calls > 35 {
			t.Errorf("a passing fault gave %v after %d calls in %s", err, calls, spent)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start = time.Now()
		if err := Do(ctx, time.Minute, always, fail); err != context.DeadlineExceeded || time.Since(start) != time.Second {
			t.Errorf("a context of one second gave %v after %s", err, time.Since(start))
		}
	})
}

func TestReaderResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		content := make([]byte, 3000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		file := File{Size: int64(len(content)), Patience: time.Minute, Explain: func(err error) error { return err }}
		file.Open = func(start, _ int64) (io.ReadCloser, error) {
			// A stream may end early, with or without an error, or run past the end that was asked for.
			part := io.LimitReader(bytes.NewReader(content[start:]), random.Int64N(200))
			ending := []error{io.EOF, errBroken}[random.IntN(2)]
			return io.NopCloser(iotest.DataErrReader(io.MultiReader(part, iotest.ErrReader(ending)))), nil
		}
		if err := iotest.TestReader(NewReader(t.Context(), file), content); err != nil {
			t.Error(err)
		}

		file.Open = func(_, _ int64) (io.ReadCloser, error) { return io.NopCloser(iotest.ErrReader(io.EOF)), nil }
		if _, err := io.ReadAll(NewReader(t.Context(), file)); err != io.ErrUnexpectedEOF {
			t.Errorf("a file that is cut short gave %v", err)
		}
		opens := 0
		file.Open = func(_, _ int64) (io.ReadCloser, error) { opens++; return nil, errBroken }
		if _, err := io.ReadAll(NewReader(t.Context(), file)); err != errBroken || opens != 1 {
			t.Errorf("a file that cannot be opened gave %v after %d tries", err, opens)
		}
	})
}

func TestSilenceIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		if _, err := (impatientConn{near}).Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
