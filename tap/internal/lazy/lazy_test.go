package lazy

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/tap/store"
)

func TestConnectsOnceAndOnlyWhenNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts, ctx := 0, t.Context()
		var s store.Store = &lazy{root: store.Location{Scheme: "test", Host: "host"}, open: func(context.Context) (store.Store, error) {
			if attempts++; attempts == 1 {
				return nil, fs.ErrNotExist
			}
			return store.Local(), nil
		}}
		if _, err := s.Resolve(ctx, "/a"); err != nil || attempts != 0 {
			t.Fatalf("Resolve gave %v after %d attempts to connect", err, attempts)
		}
		for range 2 {
			if _, err := s.Stat(ctx, "."); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "test://host: ") {
				t.Fatalf("a failure to connect gave %v", err)
			}
		}
		time.Sleep(failureLife)
		for range 2 {
			if _, err := s.Stat(ctx, "."); err != nil || attempts != 2 {
				t.Fatalf("got %v after %d attempts to connect, want 2", err, attempts)
			}
		}
	})
}
