package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystems syncs each file system that holds one of the paths.
func syncFileSystems(names map[string]bool) (done bool, err error) {
	synced := map[uint64]bool{}
	for name := range names {
		var stat unix.Stat_t
		if unix.Stat(name, &stat) != nil || synced[stat.Dev] {
			continue
		}
		synced[stat.Dev] = true
		f, err := os.Open(name)
		if err != nil {
			return true, err
		}
		err = unix.Syncfs(int(f.Fd()))
		f.Close()
		if err != nil {
			return true, &os.PathError{Op: "sync", Path: name, Err: err}
		}
	}
	return true, nil
}
