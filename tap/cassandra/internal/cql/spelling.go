package cql

import (
	"encoding/binary"
	"errors"
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"uuid"
)

// The kinds from Time to Inet have no type of ours, and are strings, spelt as CQL's literals are.

const clock = "15:04:05.999999999"

func appendSpelling(dst []byte, kind Kind, data []byte) ([]byte, error) {
	if size := kinds[kind].size; size != 0 && size != len(data) {
		return dst, errDamaged
	}
	switch kind {
	case UUID, TimeUUID:
		return uuid.UUID(data).AppendText(dst)
	case Inet:
		if address, isAddress := netip.AddrFromSlice(data); isAddress {
			return address.AppendTo(dst), nil
		}
	case Time:
		if nanos := binary.BigEndian.Uint64(data); nanos < uint64(24*time.Hour) {
			return time.Unix(0, int64(nanos)).UTC().AppendFormat(dst, clock), nil
		}
	case VarInt:
		return appendInteger(dst, data), nil
	case Decimal:
		if len(data) > 4 {
			return appendDecimal(dst, data), nil
		}
	case Duration:
		return appendDuration(dst, data)
	}
	return dst, errDamaged
}

// appendSpelt undoes appendSpelling.
func appendSpelt(dst []byte, kind Kind, s string) ([]byte, error) {
	switch s = strings.TrimSpace(s); kind {
	case UUID, TimeUUID:
		id, err := uuid.Parse(s)
		if err != nil {
			return dst, errors.New("is not a UUID")
		} else if kind == TimeUUID && id[6]>>4 != 1 {
			return dst, errors.New("is not a UUID of version 1, as a timeuuid must be")
		}
		return append(dst, id[:]...), nil
	case Inet:
		address, err := netip.ParseAddr(s)
		if err != nil || address.Zone() != "" {
			return dst, errors.New("is not an IP address")
		}
		return append(dst, address.AsSlice()...), nil
	case Time:
		t, err := time.Parse(clock, s)
		if err != nil || len(s) > len(clock) {
			return dst, errors.New("is not a time of day, such as 09:30:00 or 09:30:00.25")
		}
		return binary.BigEndian.AppendUint64(dst, uint64(t.AddDate(1970, 0, 0).UnixNano())), nil
	case Duration:
		return appendParsedDuration(dst, s)
	}
	return appendParsedNumber(dst, kind, s)
}

// durationUnits has, for each of a duration's months, days and nanoseconds, the units that add to it, largest first.
var durationUnits = [3][]struct {
	name string
	size uint64
}{
	{{"y", 12}, {"mo", 1}},
	{{"w", 7}, {"d", 1}},
	{{"h", 3600e9}, {"m", 60e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}},
}

func appendDuration(dst, data []byte) (_ []byte, err error) {
	start := len(dst)
	for _, units := range durationUnits {
		var zigzag uint64
		if zigzag, data, err = cutUnsigned(data); err != nil {
			return dst, err
		}
		if zigzag&1 == 1 && len(dst) == start {
			dst = append(dst, '-')
		}
		amount := zigzag>>1 + zigzag&1
		for _, unit := range units {
			if amount >= unit.size && unit.name != "w" {
				dst, amount = append(strconv.AppendUint(dst, amount/unit.size, 10), unit.name...), amount%unit.size
			}
		}
	}
	if len(dst) == start {
		dst = append(dst, "0s"...)
	}
	return dst, nil
}

var durationForm = sync.OnceValue(func() *regexp.Regexp {
	pattern := "^(-)?"
	for _, units := range durationUnits {
		for _, unit := range units {
			pattern += `(?:(\d+)` + unit.name + ")?"
		}
	}
	return regexp.MustCompile(pattern + "$")
})

func appendParsedDuration(dst []byte, s string) ([]byte, error) {
	match := durationForm().FindStringSubmatch(strings.ToLower(s))
	if match == nil || s == match[1] {
		return dst, errors.New("is not a duration, such as 1y2mo3d4h5m6s7ms")
	}
	negative, counts := match[1] != "", match[2:]
	for i, units := range durationUnits {
		var amount uint64
		most := [...]uint64{math.MaxInt32, math.MaxInt32, math.MaxInt64}[i]
		for _, unit := range units {
			count, err := strconv.ParseUint("0"+counts[0], 10, 64)
			if err != nil || count > (most-amount)/unit.size {
				return dst, errors.New("is too long for a duration")
			}
			amount, counts = amount+count*unit.size, counts[1:]
		}
		if amount *= 2; negative && amount > 0 {
			amount--
		}
		dst = appendUnsigned(dst, amount)
	}
	return dst, nil
}
