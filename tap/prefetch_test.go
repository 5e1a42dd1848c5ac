package tap_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/taptest"
)

// distant takes a second to open a file.
type distant struct {
	*objects
	opened atomic.Int64
	// failOnce has the paths whose first opening has failed.
	failOnce *sync.Map
}

func (d *distant) Traits() store.Traits { return store.Traits{ReadSize: 8 << 20, Parallel: 10} }

func (d *distant) Open(ctx context.Context, file store.Info) (store.Reader, error) {
	d.opened.Add(1)
	time.Sleep(time.Second)
	if d.failOnce != nil {
		if _, failed := d.failOnce.LoadOrStore(file.Path, true); !failed {
			return nil, errInjected
		}
	}
	return d.objects.Open(ctx, file)
}

func TestSmallRemoteFilesAreFetchedSideBySide(t *testing.T) {
	for name, c := range map[string]struct {
		files, noteSize     int
		fails               bool
		mostOpened, seconds int
	}{
		"kept from their headers": {files: 100, noteSize: 1, mostOpened: 100, seconds: 10},
		"too many to keep":        {files: 60, noteSize: 300 << 10, mostOpened: 100, seconds: 12},
		"after a failure":         {files: 3, noteSize: 1, fails: true, mostOpened: 10, seconds: 8},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &distant{objects: newObjects()}
			if c.fails {
				s.failOnce = &sync.Map{}
			}
			for i := range c.files {
				s.put(fmt.Sprintf("/in/%03d.csv", i), fmt.Appendf(nil, "%s%d,%s,b\n", logHeader, i, strings.Repeat("a", c.noteSize)), false)
			}
			began := time.Now()
			got, err := taptest.Read(t.Context(), tap.Files(serve(s, "/in"), typed()), taptest.Reading{OnlyID: true})
			must(t, err)
			for i := range c.files {
				if len(got) != c.files || got[i].ID != int64(i) {
					t.Fatalf("%s: read %v", name, got)
				}
			}
			if took := time.Since(began); s.opened.Load() > int64(c.mostOpened) || took > time.Duration(c.seconds)*time.Second {
				t.Errorf("%s: one worker made %d requests, in the time of %v", name, s.opened.Load(), took.Seconds())
			}
		})
	}
}
