// Package storetest checks that a [store.Store] keeps the promises that the commit protocol rests on.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/tap/store"
)

// Run tests a store below a folder that is empty or missing.
func Run(t *testing.T, s store.Store, folder string) {
	for name, test := range map[string]func(suite){
		"Missing": suite.missing, "Names": suite.names, "LargeFile": suite.largeFile, "Versions": suite.versions,
		"Move": suite.move, "Remove": suite.remove, "Abandon": suite.abandon, "Lock": suite.lock, "LockRace": suite.lockRace,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, s, path.Join(folder, name)}) })
	}
}

type suite struct {
	*testing.T
	store  store.Store
	folder string
}

func (s suite) at(name string) string { return path.Join(s.folder, name) }

func (s suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) write(name, content string) store.Info {
	s.Helper()
	w, err := s.store.Create(s.Context(), s.at(name), "")
	s.must(err)
	_, err = io.Copy(w, io.LimitReader(strings.NewReader(content), int64(len(content))))
	s.must(err)
	info, err := w.Finish()
	s.must(err)
	s.wantDescribes(info, name, content)
	return info
}

// wantDescribes checks that info is what Stat and List say of a file, and that the file has that content.
func (s suite) wantDescribes(info store.Info, name, content string) {
	s.Helper()
	stat, err := s.store.Stat(s.Context(), s.at(name))
	s.must(err)
	listed, err := s.store.List(s.Context(), path.Dir(s.at(name)))
	s.must(err)
	same := func(other store.Info) bool {
		return other.Path == s.at(name) && other.Kind == store.File && other.Size == int64(len(content)) && other.Version == info.Version
	}
	if info.Version == "" || !same(info) || !same(stat) || !slices.ContainsFunc(listed, same) {
		s.Fatalf("%s has %d bytes, but is described as %+v, by Stat as %+v and by List in %+v", name, len(content), info, stat, listed)
	}
	got, err := store.ReadFile(s.Context(), s.store, s.at(name))
	s.must(err)
	if string(got) != content {
		s.Fatalf("%s holds %.40q, want %.40q", name, got, content)
	}
}

// wantNames checks what a folder holds. The names of folders end in a slash.
func (s suite) wantNames(folder string, want ...string) {
	s.Helper()
	infos, err := s.store.List(s.Context(), s.at(folder))
	if !errors.Is(err, fs.ErrNotExist) {
		s.must(err)
	}
	var got []string
	for _, info := range infos {
		name := strings.TrimPrefix(info.Path, s.at(folder)+"/")
		if info.Kind == store.Folder {
			name += "/"
		}
		got = append(got, name)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Fatalf("%s holds %q, want %q", s.at(folder), got, want)
	}
}

func (s suite) wantMissing(err error) {
	s.Helper()
	if !errors.Is(err, fs.ErrNotExist) {
		s.Fatalf("got %v, want fs.ErrNotExist", err)
	}
}

func (s suite) missing() {
	s.write("absent-not", "x")
	_, err := s.store.Stat(s.Context(), s.at("absent"))
	s.wantMissing(err)
	s.wantNames("absent")
	s.must(s.store.Remove(s.Context(), s.at("absent")))
	s.must(s.store.RemoveAll(s.Context(), s.at("absent")))
	s.must(s.store.Sync(s.Context(), []string{s.at("absent"), s.at("absent-not")}))
	_, err = s.store.Resolve(s.Context(), s.at("absent/below"))
	s.must(err)
	s.wantNames("", "absent-not")
}

func (s suite) names() {
	names := []string{".hidden", "_SUCCESS", "a b+c", "k=a%2Fb", "größe#&", "[x]"}
	for _, name := range names {
		s.write("staged", name)
		info, err := s.store.Move(s.Context(), s.at("staged"), s.at(name))
		s.must(err)
		s.wantDescribes(info, name, name)
	}
	s.write("k=/deep/empty", "")
	s.wantNames("", append(names, "k=/")...)
	if info, err := s.store.Stat(s.Context(), s.at("k=")); err != nil || info.Kind != store.Folder {
		s.Fatalf("a folder is described as %+v, %v", info, err)
	}
}

func (s suite) largeFile() {
	content := make([]byte, 20<<20+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	s.write("staged", string(content))
	info, err := s.store.Move(s.Context(), s.at("staged"), s.at("large"))
	s.must(err)
	r, err := s.store.Open(s.Context(), info)
	s.must(err)
	defer r.Close()
	var group sync.WaitGroup
	for _, offset := range []int{0, 1, 8<<20 - 50, len(content) - 101, len(content) - 30, len(content)} {
		group.Go(func() {
			got, want := make([]byte, 100), content[offset:min(offset+100, len(content))]
			n, err := r.ReadAt(got, int64(offset))
			if !bytes.Equal(got[:n], want) || n < len(got) && err != io.EOF || n == len(got) && err != nil {
				s.Errorf("at %d: read %d bytes with error %v, want the %d that were written", offset, n, err, len(want))
			}
		})
	}
	group.Wait()
}

func (s suite) versions() {
	old := s.write("file", "old")
	s.write("staged", "new")
	current, err := s.store.Move(s.Context(), s.at("staged"), s.at("file"))
	s.must(err)
	if old.Version == current.Version {
		s.Fatalf("two contents have the version %q", old.Version)
	}
	r, err := s.store.Open(s.Context(), old)
	if err == nil {
		defer r.Close()
		_, err = io.ReadAll(r)
	}
	if !errors.Is(err, store.ErrChanged) {
		s.Fatalf("reading a replaced file gave %v, want ErrChanged", err)
	}
	s.write("file", "x")
}

func (s suite) move() {
	s.write("from", "content")
	info, err := s.store.Move(s.Context(), s.at("from"), s.at("a/b/to"))
	s.must(err)
	s.wantNames("", "a/")
	_, err = s.store.Move(s.Context(), s.at("from"), s.at("a/b/to"))
	s.wantMissing(err)
	s.wantDescribes(info, "a/b/to", "content")
}

func (s suite) remove() {
	for _, name := range []string{"a/file", "b/c/file", "b/file", "b2", "d"} {
		s.write(name, "x")
	}
	s.must(s.store.Remove(s.Context(), s.at("a")))
	s.wantNames("a", "file")
	s.must(s.store.Remove(s.Context(), s.at("a/file")))
	s.must(s.store.Remove(s.Context(), s.at("a")))
	s.must(s.store.RemoveAll(s.Context(), s.at("b")))
	s.must(s.store.RemoveAll(s.Context(), s.at("d")))
	s.wantNames("", "b2")
}

func (s suite) abandon() {
	w, err := s.store.Create(s.Context(), s.at("staged/half"), "")
	s.must(err)
	_, err = w.Write([]byte("half"))
	s.must(err)
	w.Abandon()
	s.must(s.store.RemoveAll(s.Context(), s.at("staged")))
	s.wantNames("")
}

func (s suite) lock() {
	for range 2 {
		lock, err := s.store.Lock(s.Context(), s.at("new/folder/.lock"), "the first")
		s.must(err)
		_, err = s.store.Lock(s.Context(), s.at("new/folder/.lock"), "the second")
		if held, ok := errors.AsType[*store.HeldError](err); !ok || held.Holder != "the first" {
			s.Fatalf("a second lock gave %v, want a HeldError that names the first", err)
		}
		s.must(lock.Check(s.Context()))
		s.must(lock.Unlock(s.Context()))
		s.wantNames("")
	}
}

func (s suite) lockRace() {
	var group sync.WaitGroup
	taken := make(chan store.Lock, 8)
	for i := range cap(taken) {
		group.Go(func() {
			lock, err := s.store.Lock(s.Context(), s.at(".lock"), fmt.Sprint("run ", i))
			if err == nil {
				taken <- lock
			} else if _, ok := errors.AsType[*store.HeldError](err); !ok {
				s.Error(err)
			}
		})
	}
	group.Wait()
	if close(taken); len(taken) != 1 {
		s.Errorf("%d runs took the lock, want 1", len(taken))
	}
	for lock := range taken {
		s.must(lock.Unlock(s.Context()))
	}
}
