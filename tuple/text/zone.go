package text

import (
	"fmt"
	"math"
	"sync"
	"time"
	_ "time/tzdata" // for machines that have no zone database
)

// Zone is a time zone. It is safe for concurrent use.
//
// A local time is counted like an instant, in microseconds since 1970, but on the zone's clocks.
type Zone struct {
	location *time.Location
	periods  []period // from tableStart on
	slots    []uint16 // the period in which each slot of the table starts
}

// period is a stretch of time with one offset.
type period struct{ end, offset int64 }

// The table of periods covers about the years 1900 to 2185, in slots of about 50 days.
const (
	tableStart = -70 * 365 * microsPerDay
	slotBits   = 42
	slotCount  = 2048
)

var (
	utc   = &Zone{location: time.UTC}
	zones sync.Map // from name to *Zone
)

// LoadZone finds a zone by its IANA name. The empty name is UTC.
func LoadZone(name string) (*Zone, error) {
	if name == "" || name == "UTC" {
		return utc, nil
	}
	if known, ok := zones.Load(name); ok {
		return known.(*Zone), nil
	}
	location, err := time.LoadLocation(name)
	// The machine's own zone would give other results on another machine.
	if err != nil || name == "Local" || name == "localtime" {
		return nil, fmt.Errorf(`unknown zone %q: use an IANA name, such as "Europe/Berlin", "America/New_York" or "UTC"`, name)
	}
	z := newZone(location)
	zones.Store(name, z)
	return z, nil
}

func newZone(location *time.Location) *Zone {
	z := &Zone{location: location, slots: make([]uint16, slotCount)}
	for at := int64(tableStart); at < tableStart+slotCount<<slotBits; {
		t := time.UnixMicro(at).In(location)
		_, offset := t.Zone()
		if _, end := t.ZoneBounds(); end.IsZero() {
			at = math.MaxInt64
		} else if end.After(t) {
			at = end.UnixMicro()
		} else { // ZoneBounds ends a leap year a day early.
			at += microsPerDay
		}
		z.periods = append(z.periods, period{end: at, offset: int64(offset) * microsPerSecond})
	}
	current := uint16(0)
	for slot := range z.slots {
		for z.periods[current].end <= tableStart+int64(slot)<<slotBits {
			current++
		}
		z.slots[slot] = current
	}
	return z
}

func (z *Zone) String() string { return z.location.String() }

// Local returns what the zone's clocks show at an instant.
func (z *Zone) Local(instant int64) (local int64) {
	if z == utc {
		return instant
	}
	return instant + z.offset(instant)
}

// Instant returns the first instant at which the zone's clocks show a local time. If they went forward past it,
// it returns the instant at which they would have shown it, and false.
func (z *Zone) Instant(local int64) (instant int64, exists bool) {
	if z == utc {
		return local, true
	}
	before := z.offset(local - microsPerDay)
	after := z.offset(local - before)
	if after == before || z.offset(local-after) == after {
		return local - after, true
	}
	return local - before, false
}

func (z *Zone) offset(instant int64) int64 {
	slot := uint64(instant-tableStart) >> slotBits
	if slot >= uint64(len(z.slots)) {
		_, offset := time.UnixMicro(instant).In(z.location).Zone()
		return int64(offset) * microsPerSecond
	}
	current := z.slots[slot]
	for z.periods[current].end <= instant {
		current++
	}
	return z.periods[current].offset
}

// abbreviation returns the zone's short name at an instant, such as CEST.
func (z *Zone) abbreviation(instant int64) string {
	name, _ := time.UnixMicro(instant).In(z.location).Zone()
	return name
}
