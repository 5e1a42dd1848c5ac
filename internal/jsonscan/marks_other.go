//go:build !amd64 || purego

package jsonscan

func (m *marks) find(block string) { m.findPortable(block) }
