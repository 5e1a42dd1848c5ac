//go:build !windows

package spill

const deleteOnClose = 0
