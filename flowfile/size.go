package flowfile

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// ParseSize reads a number of bytes, such as 64B, 1.5GB or 512k. Each unit is 1,024 times the one before.
func ParseSize(s string) (int64, error) {
	upper := strings.ToUpper(strings.TrimSpace(s))
	digits := strings.TrimRight(upper, "BIKMGT")
	unit, scale := upper[len(digits):], 0.0
	for power, prefix := range []string{"", "K", "M", "G", "T"} {
		if unit == prefix || unit == prefix+"B" || power > 0 && unit == prefix+"IB" {
			scale = math.Ldexp(1, 10*power)
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * scale; err == nil && size >= 1 && size <= 1<<60 {
		return int64(size), nil
	}
	return 0, errors.New("a size is a number above 0 and a unit, such as 64B, 512KB, 256MB or 1.5GB")
}
