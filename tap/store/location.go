package store

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Opener connects to the store at a URL's host, which is a bucket or a name node, say, and may be empty.
// The Store is kept for the life of the process, so it must outlast ctx.
type Opener func(ctx context.Context, host string) (Store, error)

var registry = struct {
	sync.Mutex
	openers map[string]Opener
	stores  map[string]Store
}{openers: map[string]Opener{}, stores: map[string]Store{}}

// Register makes URLs that start with scheme:// usable. A store's package calls it when it is imported.
func Register(scheme string, open Opener) {
	registry.Lock()
	defer registry.Unlock()
	registry.openers[scheme] = open
}

// Location is a path in a store.
type Location struct {
	// Scheme and Host are empty for the local disk.
	Scheme, Host string
	Path         string
}

var (
	urlForm = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)(.*)$`)
	// A password may hold slashes, so it is told from a port by what follows the colon.
	userInfo = regexp.MustCompile(`(?s)^([^/]*://)(?:[^/]*@|[^/:\[]*:\d*[^/\d].*@|[^/:\[]*:/.*@)`)
	// A question mark with no name=value after it is a wildcard.
	query = regexp.MustCompile(`(?s)\?[^/?]+=.*$`)
)

// Redact returns a path or URL without the user information and the query, where secrets may be.
func Redact(name string) string {
	if !urlForm.MatchString(name) {
		return name
	}
	return query.ReplaceAllString(userInfo.ReplaceAllString(name, "$1"), "")
}

// Parse reads a local path or a URL, whose path is taken as it is written, with no % escapes.
func Parse(name string) (Location, error) {
	parts := urlForm.FindStringSubmatch(name)
	if parts == nil {
		return Location{Path: cleanLocal(name)}, nil
	}
	if shown := Redact(name); shown != name {
		return Location{}, fmt.Errorf("%s: a URL takes no user, password or query: set the store's usual environment variables or files", shown)
	}
	l := Location{Scheme: strings.ToLower(parts[1]), Host: parts[2], Path: path.Clean("/" + parts[3])}
	if l.Scheme == "file" && (l.Host == "" || l.Host == "localhost") {
		return Location{Path: l.Path}, nil
	}
	registry.Lock()
	defer registry.Unlock()
	_, err := l.opener()
	return l, err
}

// cleanLocal is path.Clean, except that ".." after a link leads where the system says that it does.
func cleanLocal(name string) string {
	name = filepath.ToSlash(name)
	if at := strings.LastIndex(name+"/", "/../"); at > 0 {
		above := name[:at+len("/..")]
		followed, err := filepath.EvalSymlinks(above)
		plain, _ := filepath.EvalSymlinks(filepath.Clean(above))
		if err == nil && followed != plain {
			name = followed + name[len(above):]
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (l Location) opener() (Opener, error) {
	if open := registry.openers[l.Scheme]; open != nil {
		return open, nil
	}
	known := append(slices.Sorted(maps.Keys(registry.openers)), "local paths")
	return nil, fmt.Errorf("%s: this program has no store for %s://, only for %s", l, l.Scheme, strings.Join(known, ", "))
}

// Store connects to the location's store, or returns the connection that was made before.
func (l Location) Store(ctx context.Context) (Store, error) {
	if l.Scheme == "" {
		return Local(), nil
	}
	root := l.At("").String()
	registry.Lock()
	defer registry.Unlock()
	if s := registry.stores[root]; s != nil {
		return s, nil
	}
	open, err := l.opener()
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, l.Host)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	registry.stores[root] = s
	return s, nil
}

// Connect parses a path or URL, and connects to its store.
func Connect(ctx context.Context, name string) (Store, Location, error) {
	l, err := Parse(name)
	if err != nil {
		return nil, l, err
	}
	s, err := l.Store(ctx)
	return s, l, err
}

// Absolute returns the location as a process in any folder can use it.
func (l Location) Absolute() (Location, error) {
	if l.Scheme != "" || filepath.IsAbs(l.Path) {
		return l, nil
	}
	// The system, and no cleaning of the path, must say where ".." leads.
	here, err := os.Getwd()
	return l.At(filepath.ToSlash(here) + "/" + l.Path), err
}

// At returns the location of another path in the same store.
func (l Location) At(path string) Location {
	l.Path = path
	return l
}

func (l Location) String() string {
	if l.Scheme == "" {
		return l.Path
	}
	return l.Scheme + "://" + l.Host + l.Path
}
