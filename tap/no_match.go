package tap

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

// noMatchError matches [fs.ErrNotExist].
type noMatchError struct{ path string }

func (e *noMatchError) Is(target error) bool { return target == fs.ErrNotExist }

func (e *noMatchError) Error() string {
	problem := e.path + ": no file matches this path"
	if strings.Contains(e.path, "://") {
		return problem
	}
	if near, found := nearbyPath(e.path); found {
		return fmt.Sprintf("%s: did you mean %q?", problem, near)
	}
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(e.path) {
		return fmt.Sprintf("%s, which starts at the working directory, %s", problem, here)
	}
	return problem
}

// nearbyPath corrects a slip in the first part of a local path that does not exist.
func nearbyPath(path string) (near string, found bool) {
	const mostNames = 1000
	parent, name := filepath.Dir(filepath.Clean(path)), filepath.Base(path)
	folder, err := os.Open(parent)
	if err != nil {
		if parent == filepath.Dir(parent) {
			return "", false
		}
		near, found = nearbyPath(parent)
		return filepath.Join(near, name), found
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(mostNames)
	near, found = suggest.Closest(name, names)
	return filepath.Join(parent, near), found && near != name && !strings.ContainsAny(name, "*?[{")
}
