package spill

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

const filePrefix = "weir-spill-"

// create returns a file that the system deletes when it is closed, however the process ends.
func (s *Space) create() (*os.File, error) {
	folder := cmp.Or(s.Temp, os.TempDir())
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	s.sweep.Do(func() { removeLeftovers(folder) })
	path := filepath.Join(folder, filePrefix+rand.Text())
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
	if err == nil && deleteOnClose == 0 {
		_ = os.Remove(path) // Another run's sweep may have been first.
	}
	return file, err
}

// removeLeftovers deletes the empty files of runs that were killed between creating one and unlinking it.
func removeLeftovers(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), filePrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
