package text

import (
	"encoding/binary"
	"strings"
)

// fixedForm is a layout in which every part has its own columns, as most have. It needs no walk through the items.
type fixedForm struct {
	template   string              // the literals, and a 0 for each digit
	at         [partOffset + 1]int // where each part starts, or -1
	namedMonth bool
	places     int // of the fraction
	checks     []wordCheck
}

// wordCheck says which of eight bytes must equal the template's, and which must be digits.
type wordCheck struct {
	at                    int
	template, same, digit uint64
}

// newFixedForm returns nil for a layout that has no such form.
func newFixedForm(items []item) *fixedForm {
	f := &fixedForm{at: [...]int{-1, -1, -1, -1, -1, -1, -1, -1, -1}}
	// In the shape, = is a literal, 0 a digit, and ? a byte that is checked otherwise.
	var shape string
	var greedy string // the bytes that the general reader would take as more of the latest part
	for _, it := range items {
		text, kinds, more := strings.Repeat("0", it.width), strings.Repeat("0", it.width), ""
		switch {
		case it.part > partOffset || it.flag != 0 || it.part != partLiteral && f.at[it.part] >= 0:
			return nil
		case it.part == partLiteral:
			text, kinds = it.text, strings.Repeat("=", len(it.text))
			if isBlank(text[len(text)-1]) {
				more = " \t\n"
			}
		case it.part == partOffset:
			text, kinds, more = "+0000", "?0000", ":0123456789"
		case it.names != nil && it.names[1] == "Jan":
			text, kinds, more, f.namedMonth = "Jan", "???", "ceiortuyCEIORTUY", true
		case it.pad != '0':
			return nil
		case it.part == partFraction:
			f.places, more = it.width, "0123456789"
		}
		if strings.Contains(greedy, text[:1]) || strings.ContainsAny(text, spaces[1:]) {
			return nil
		}
		f.at[it.part], f.template, shape, greedy = len(f.template), f.template+text, shape+kinds, more
	}
	if len(shape) < 8 || min(f.at[partYear], f.at[partMonth], f.at[partDay]) < 0 || strings.TrimSpace(f.template) != f.template {
		return nil
	}
	for at := 0; at < len(shape); at += 8 {
		check := wordCheck{at: min(at, len(shape)-8)}
		check.template = load8(f.template[check.at:])
		for i, kind := range shape[check.at:][:8] {
			switch kind {
			case '=':
				check.same |= 0xff << (8 * i)
			case '0':
				check.digit |= 0xff << (8 * i)
			}
		}
		f.checks = append(f.checks, check)
	}
	return f
}

// twoDigits returns the number at a position, or 0 if that is -1.
func twoDigits(s string, at int) int {
	if at < 0 {
		return 0
	}
	return int(s[at]&15)*10 + int(s[at+1]&15)
}

// monthsByLetters finds a month by the sum of its second and third letters, which differs for each.
var monthsByLetters = func() (months [32]uint8) {
	for month := 1; month <= 12; month++ {
		months[(monthNames[month][1]+monthNames[month][2])%32] = uint8(month)
	}
	return months
}()

// read reports whether s has the form and is a valid moment. If not, the general reader may still take it.
func (f *fixedForm) read(s string, m *moment) bool {
	if len(s) != len(f.template) {
		return false
	}
	var bad uint64
	for i := range f.checks {
		check := &f.checks[i]
		w := load8(s[check.at:]) ^ check.template
		bad |= w&check.same | nonDigits(w&check.digit)
	}
	month := twoDigits(s, f.at[partMonth])
	if f.namedMonth {
		name := s[f.at[partMonth]:][:3]
		if month = int(monthsByLetters[(name[1]+name[2])%32]); month == 0 || name != monthNames[month][:3] {
			return false
		}
	}
	days, exists := checkedDays(twoDigits(s, f.at[partYear])*100+twoDigits(s, f.at[partYear]+2), month, twoDigits(s, f.at[partDay]))
	hour, minute, second := twoDigits(s, f.at[partHour]), twoDigits(s, f.at[partMinute]), twoDigits(s, f.at[partSecond])
	if bad != 0 || !exists || hour > 23 || minute > 59 || second > 59 {
		return false
	}
	*m = moment{days: days, clock: int64(hour*3600+minute*60+second) * microsPerSecond}
	if at := f.at[partFraction]; at >= 0 {
		places := min(f.places, 6)
		m.clock += int64(valueOf(loadDigits(s[at:at+places])) * powersOfTen[6-places])
	}
	if at := f.at[partOffset]; at >= 0 {
		sign, hours, minutes := ','-int(s[at]), twoDigits(s, at+1), twoDigits(s, at+3) // The comma lies between + and -.
		m.offset, m.hasOffset = int64(sign*(hours*3600+minutes*60))*microsPerSecond, true
		return sign*sign == 1 && hours < 24 && minutes < 60
	}
	return true
}

// fits reports whether the form has room for what a clock shows.
func (f *fixedForm) fits(face *clockFace) bool {
	return uint(face.year) <= 9999 && face.offset%(60*microsPerSecond) == 0
}

func putTwoDigits(text []byte, at int, v uint32) {
	if at >= 0 {
		binary.LittleEndian.PutUint16(text[at:], digitPairs[v%128])
	}
}

func (f *fixedForm) append(dst []byte, face *clockFace) []byte {
	dst = append(dst, f.template...)
	text, seconds := dst[len(dst)-len(f.template):], uint32(uint64(face.clock)/microsPerSecond)
	putTwoDigits(text, f.at[partYear], uint32(face.year)/100)
	putTwoDigits(text, f.at[partYear]+2, uint32(face.year)%100)
	if f.namedMonth {
		*(*[3]byte)(text[f.at[partMonth]:]) = [3]byte([]byte(monthNames[face.month][:3]))
	} else {
		putTwoDigits(text, f.at[partMonth], uint32(face.month))
	}
	putTwoDigits(text, f.at[partDay], uint32(face.day))
	putTwoDigits(text, f.at[partHour], seconds/3600)
	putTwoDigits(text, f.at[partMinute], seconds/60%60)
	putTwoDigits(text, f.at[partSecond], seconds%60)
	if at := f.at[partFraction]; at >= 0 {
		copy(text[at:at+f.places], appendPadded(make([]byte, 0, 8), uint64(face.clock)%microsPerSecond, 6))
	}
	if at := f.at[partOffset]; at >= 0 {
		minutes := uint32(max(face.offset, -face.offset) / (60 * microsPerSecond))
		putTwoDigits(text, at+1, minutes/60)
		putTwoDigits(text, at+3, minutes%60)
		if face.offset < 0 {
			text[at] = '-'
		}
	}
	return dst
}
