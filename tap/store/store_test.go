package store_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/store/storetest"
)

func init() {
	store.Register("test", func(context.Context, string) (store.Store, error) { return store.Local(), nil })
}

func TestLocal(t *testing.T) { storetest.Run(t, store.Local(), filepath.ToSlash(t.TempDir())) }

func TestParse(t *testing.T) {
	for name, want := range map[string]string{
		"./a//b/":                    "a/b",
		"file:///a/b":                "/a/b",
		"TEST://bucket":              "test://bucket/",
		"test://host:8020/a@b/":      "test://host:8020/a@b",
		"test://b/day-?/k=a%2Fb/#1":  "test://b/day-?/k=a%2Fb/#1",
		"local?name=with@everything": "local?name=with@everything",
	} {
		if got, err := store.Parse(name); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestSecretsAreRefusedAndNeverShown(t *testing.T) {
	for _, name := range []string{
		"test://key:SECRET@bucket/a", "test://key:a/SECRET@bucket/a", "test://key:/SECRET@bucket/a", "test://SECRET@bucket",
		"test://bucket/a?token=SECRET", "test://bucket?token=a/SECRET", "other://key:SECRET@bucket/a",
	} {
		_, err := store.Parse(name)
		if err == nil || strings.Contains(err.Error()+store.Redact(name), "SECRET") || !strings.Contains(err.Error(), "://bucket") {
			t.Errorf("%s is shown as %s, with error %v", name, store.Redact(name), err)
		}
	}
}

func TestResolveFollowsLinksToMissingPaths(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	t.Chdir(root)
	for _, err := range []error{os.MkdirAll("real/inner", 0o777), os.Symlink("real/inner", "link"), os.Symlink("link/new", "dangling")} {
		if err != nil {
			t.Skip(err)
		}
	}
	for name, want := range map[string]string{"link/a/b": "real/inner/a/b", "dangling": "real/inner/new", "link/../x": "real/x"} {
		location, _ := store.Parse(name)
		if got, err := store.Local().Resolve(t.Context(), location.Path); err != nil || got != filepath.ToSlash(filepath.Join(root, want)) {
			t.Errorf("%s resolves to %s, %v; want %s", name, got, err, want)
		}
	}
}
