//go:build !amd64 || purego

package text

func plainNumbers(in []string, digits []int64, places []uint8, point byte) {
	portablePlainNumbers(in, digits, places, point)
}
