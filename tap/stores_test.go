package tap_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/store/storetest"
)

var (
	testStores sync.Map
	testHosts  atomic.Int64
)

func init() {
	store.Register("test", func(_ context.Context, host string) (store.Store, error) {
		s, _ := testStores.Load(host)
		return s.(store.Store), nil
	})
}

// serve returns the URL of a folder in a store.
func serve(s store.Store, folder string) string {
	host := fmt.Sprint("host", testHosts.Add(1))
	testStores.Store(host, s)
	return "test://" + host + folder
}

func TestObjectsAreAStore(t *testing.T) { storetest.Run(t, newObjects(), "/suite") }

// objects is like an object store: it has no folders and no times, and a move gives a new version.
type objects struct {
	mutex    sync.Mutex
	files    map[string]object
	versions int
	// midMove is called between a move's copy and its delete.
	midMove func() error
}

type object struct {
	store.Info
	content []byte
}

func newObjects() *objects {
	return &objects{files: map[string]object{}, midMove: func() error { return nil }}
}

func (o *objects) all() map[string]object {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return maps.Clone(o.files)
}

func (o *objects) get(name string) (object, bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	f, ok := o.files[name]
	return f, ok
}

func (o *objects) put(name string, content []byte, onlyNew bool) (object, bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if old, exists := o.files[name]; exists && onlyNew {
		return old, false
	}
	o.versions++
	o.files[name] = object{store.Info{Path: name, Size: int64(len(content)), Version: fmt.Sprint(o.versions)}, content}
	return o.files[name], true
}

func (o *objects) Traits() store.Traits                                   { return store.Traits{ReadSize: 64, Parallel: 1} }
func (o *objects) Resolve(_ context.Context, name string) (string, error) { return name, nil }
func (o *objects) Sync(context.Context, []string) error                   { return nil }

func (o *objects) Stat(ctx context.Context, name string) (store.Info, error) {
	if f, ok := o.get(name); ok {
		return f.Info, nil
	}
	if below, _ := o.List(ctx, name); len(below) > 0 {
		return store.Info{Path: name, Kind: store.Folder}, nil
	}
	return store.Info{}, fs.ErrNotExist
}

func (o *objects) List(_ context.Context, folder string) (infos []store.Info, _ error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	seen := map[string]bool{}
	for name, f := range o.files {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			if first, _, deeper := strings.Cut(rest, "/"); !deeper {
				infos = append(infos, f.Info)
			} else if !seen[first] {
				seen[first], infos = true, append(infos, store.Info{Path: folder + "/" + first, Kind: store.Folder})
			}
		}
	}
	return infos, nil
}

type objectReader struct{ *bytes.Reader }

func (objectReader) Close() error { return nil }

func (o *objects) Open(_ context.Context, file store.Info) (store.Reader, error) {
	f, ok := o.get(file.Path)
	if !ok {
		return nil, fs.ErrNotExist
	} else if f.Version != file.Version {
		return nil, store.ErrChanged
	}
	return objectReader{bytes.NewReader(f.content)}, nil
}

type objectWriter struct {
	bytes.Buffer
	objects *objects
	name    string
}

func (w *objectWriter) Abandon() {}

func (w *objectWriter) Finish() (store.Info, error) {
	f, _ := w.objects.put(w.name, w.Bytes(), false)
	return f.Info, nil
}

func (o *objects) Create(_ context.Context, name, _ string) (store.Writer, error) {
	return &objectWriter{objects: o, name: name}, nil
}

func (o *objects) Move(ctx context.Context, from, to string) (store.Info, error) {
	f, ok := o.get(from)
	if !ok {
		return store.Info{}, fs.ErrNotExist
	}
	f, _ = o.put(to, f.content, false)
	if err := o.midMove(); err != nil {
		return store.Info{}, err
	}
	return f.Info, o.Remove(ctx, from)
}

func (o *objects) Remove(_ context.Context, name string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.files, name)
	return nil
}

func (o *objects) RemoveAll(ctx context.Context, folder string) error {
	for name := range o.all() {
		if strings.HasPrefix(name+"/", folder+"/") {
			_ = o.Remove(ctx, name)
		}
	}
	return nil
}

type objectLock struct {
	objects *objects
	name    string
}

func (l objectLock) Check(context.Context) error      { return nil }
func (l objectLock) Unlock(ctx context.Context) error { return l.objects.Remove(ctx, l.name) }

func (o *objects) Lock(_ context.Context, name, holder string) (store.Lock, error) {
	if f, taken := o.put(name, []byte(holder), true); !taken {
		return nil, &store.HeldError{Holder: string(f.content)}
	}
	return objectLock{o, name}, nil
}

var errInjected = errors.New("injected fault")

// hooked calls a hook before each call to a store and after each that may change it, and fails the call if the hook does.
type hooked struct {
	store.Store
	hook atomic.Pointer[func() error]
	// onlyChanges is for crashes: one at a call that changes nothing leaves what one at the next change does.
	onlyChanges bool
	// onlyBefore is too: a crash after one call leaves what a crash before the next does.
	onlyBefore bool
	crashed    atomic.Bool
}

// newHooked returns an empty store of a kind, and the URL of a folder in it.
func newHooked(t *testing.T, kind string) (*hooked, string) {
	h := &hooked{}
	if kind == "objects" {
		o := newObjects()
		h.Store, o.midMove = o, h.point
		return h, serve(h, "/data")
	}
	if runtime.GOOS == "windows" {
		t.Skip("a URL's path cannot name a drive")
	}
	h.Store = store.Local()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return h, serve(h, folder)
}

// at calls do at the nth point from now, and also at every later one if it lasts. It returns whether that happened.
func (h *hooked) at(n int64, lasts bool, do func() error) (disarm func() (reached bool)) {
	var count atomic.Int64
	hook := func() error {
		if now := count.Add(1); now == n || lasts && now > n {
			err := do()
			h.crashed.Store(lasts && err != nil)
			return err
		}
		return nil
	}
	h.hook.Store(&hook)
	return func() bool {
		h.hook.Store(nil)
		h.crashed.Store(false)
		return count.Load() >= n
	}
}

func (h *hooked) point() error {
	if hook := h.hook.Load(); hook != nil {
		return (*hook)()
	}
	return nil
}

// around calls undo on a result that the caller will never get.
func around[T any](h *hooked, call func() (T, error), undo func(T)) (none T, _ error) {
	if err := h.point(); err != nil {
		return none, err
	}
	result, err := call()
	if h.onlyBefore {
		return result, err
	}
	if late := h.point(); late != nil {
		if err == nil && undo != nil {
			undo(result)
		}
		return none, late
	}
	return result, err
}

// look makes a call that changes nothing, so that to fail after it is the same as to fail before.
func look[T any](h *hooked, call func() (T, error)) (none T, _ error) {
	if !h.onlyChanges || h.crashed.Load() {
		if err := h.point(); err != nil {
			return none, err
		}
	}
	return call()
}

func (h *hooked) do(call func() error) error {
	_, err := around(h, func() (bool, error) { return true, call() }, nil)
	return err
}

// Traits keeps the order of calls the same from run to run.
func (h *hooked) Traits() store.Traits { return store.Traits{Parallel: 1} }

func (h *hooked) Stat(ctx context.Context, name string) (store.Info, error) {
	return look(h, func() (store.Info, error) { return h.Store.Stat(ctx, name) })
}

func (h *hooked) Resolve(ctx context.Context, name string) (string, error) {
	return look(h, func() (string, error) { return h.Store.Resolve(ctx, name) })
}

func (h *hooked) List(ctx context.Context, name string) ([]store.Info, error) {
	return look(h, func() ([]store.Info, error) { return h.Store.List(ctx, name) })
}

func (h *hooked) Open(ctx context.Context, file store.Info) (store.Reader, error) {
	return look(h, func() (store.Reader, error) { return h.Store.Open(ctx, file) })
}

func (h *hooked) Move(ctx context.Context, from, to string) (store.Info, error) {
	return around(h, func() (store.Info, error) { return h.Store.Move(ctx, from, to) }, nil)
}

func (h *hooked) Remove(ctx context.Context, name string) error {
	return h.do(func() error { return h.Store.Remove(ctx, name) })
}

func (h *hooked) RemoveAll(ctx context.Context, name string) error {
	return h.do(func() error { return h.Store.RemoveAll(ctx, name) })
}

// Sync does not wait for the disk, which no test here could tell.
func (h *hooked) Sync(context.Context, []string) error { return h.point() }

func (h *hooked) Create(ctx context.Context, name, successorOf string) (store.Writer, error) {
	w, err := around(h, func() (store.Writer, error) { return h.Store.Create(ctx, name, successorOf) }, store.Writer.Abandon)
	return hookedWriter{w, h}, err
}

type hookedWriter struct {
	store.Writer
	h *hooked
}

// Write fails half way.
func (w hookedWriter) Write(p []byte) (int, error) {
	n, _ := w.Writer.Write(p[:len(p)/2])
	if err := w.h.point(); err != nil {
		return n, err
	}
	more, err := w.Writer.Write(p[n:])
	return n + more, err
}

func (w hookedWriter) Finish() (store.Info, error) {
	info, err := around(w.h, w.Writer.Finish, nil)
	if err != nil {
		w.Abandon()
	}
	return info, err
}

func (h *hooked) Lock(ctx context.Context, name, holder string) (store.Lock, error) {
	lock, err := around(h, func() (store.Lock, error) { return h.Store.Lock(ctx, name, holder) }, func(l store.Lock) { _ = l.Unlock(ctx) })
	return hookedLock{lock, h}, err
}

type hookedLock struct {
	store.Lock
	h *hooked
}

func (l hookedLock) Check(ctx context.Context) error {
	return errors.Join(l.h.point(), l.Lock.Check(ctx))
}

// Unlock always takes effect, as the end of a process or of a lease does.
func (l hookedLock) Unlock(ctx context.Context) error {
	return errors.Join(l.Lock.Unlock(ctx), l.h.point())
}
