//go:build !linux

package memory

func useHugePages([]byte) {}
func discard([]byte)      {}
