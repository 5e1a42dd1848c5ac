//go:build unix && !linux

package engine

func widenPipe(int) {}
