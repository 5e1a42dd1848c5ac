package glance

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// mostWalked is how many files it takes to know what a folder holds.
const mostWalked = 10_000

// narrowFolder returns a glob for the kind of file that has most bytes in a local folder, if there are several kinds, or if
// a flow file would be written among them.
func narrowFolder(folder string) (glob string, narrowed bool) {
	sizes, walked, nested := map[string]int64{}, 0, false
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if walked++; err != nil || walked > mostWalked {
			return fs.SkipAll
		}
		hidden := name != "." && strings.IndexAny(entry.Name(), "._") == 0
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !hidden && !entry.IsDir() {
			sizes[kindOf(entry.Name())] += 1 + info.Size()
			nested = nested || strings.Contains(name, "/")
		}
		return nil
	})
	kinds := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), strings.Compare(a, b)) })
	if len(kinds) == 0 || len(kinds) == 1 && filepath.Clean(folder) != "." || strings.ContainsAny(folder, "*?[{") {
		return folder, false
	}
	if nested {
		return path.Join(filepath.ToSlash(folder), "**", kinds[0]), true
	}
	return path.Join(filepath.ToSlash(folder), kinds[0]), true
}

// kindOf returns a glob for a file and those like it: a log and its rotations, or else the files of one extension.
func kindOf(name string) string {
	if at := strings.Index(name, ".log"); at > 0 && !strings.ContainsAny(name[:at], "0123456789*?[{") {
		return name[:at] + ".log*"
	}
	for _, archive := range []string{".gz", ".zst", ".bz2"} {
		name = strings.TrimSuffix(name, archive)
	}
	if extension := path.Ext(name); strings.Trim(extension, ".0123456789") != "" {
		return "*" + extension + "*"
	}
	return "*"
}
