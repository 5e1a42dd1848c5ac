//go:build !linux

package store

// syncFileSystems does nothing: only Linux can wait for a whole file system to be written.
func syncFileSystems(map[string]bool) (done bool, err error) { return false, nil }
