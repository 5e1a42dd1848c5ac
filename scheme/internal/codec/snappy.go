package codec

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"
)

func packSnappy(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(src)))
	return dst[:len(dst)+len(s2.EncodeSnappy(spare(dst), src))], nil
}

// unpackSnappy replaces s2's decoder, which took half of the time to read Parquet. A column of numbers packs
// to a short literal and a short copy for each value, and s2 branches on the kind and length of every one.
func unpackSnappy(dst, src []byte, limit int) ([]byte, error) {
	size, at := binary.Uvarint(src)
	switch {
	case at <= 0 || size > uint64(snappyRatio*len(src)):
		return nil, s2.ErrCorrupt
	case size > uint64(limit):
		return nil, ErrTooLarge
	}
	dst = slices.Grow(dst, int(size))
	out, written := spare(dst)[:size], 0
	for at < len(src) {
		var ok bool
		written, at = decodeShort(out, src, written, at)
		if written, at, ok = decodeElement(out, src, written, at); !ok {
			return nil, s2.ErrCorrupt
		}
	}
	if written != len(out) {
		return nil, s2.ErrCorrupt
	}
	return dst[:len(dst)+written], nil
}

// The two lowest bits of an element's first byte: a literal, or a copy with so many bytes of distance.
const (
	literal = iota
	copy1
	copy2
	copy4
)

// decodeElement decodes the element at src[at] to out[written:], and returns where the next ones start.
func decodeElement(out, src []byte, written, at int) (int, int, bool) {
	tag := int(src[at])
	kind, length, extra := tag&3, tag>>2+1, [...]int{max(tag>>2+1-maxShortLiteral, 0), 1, 2, 4}[tag&3]
	if at += 1 + extra; at > len(src) {
		return 0, 0, false
	}
	number := 0
	for i, b := range src[at-extra : at] {
		number |= int(b) << (8 * i)
	}
	switch {
	case kind == literal && extra > 0:
		length = number + 1
	case kind == copy1:
		length, number = 4+tag>>2&7, tag>>5<<8|number
	}
	switch end := written + length; {
	case end > len(out):
	case kind == literal && at+length <= len(src):
		copy(out[written:end], src[at:])
		return end, at + length, true
	case kind != literal && number > 0 && number <= written:
		for from := written - number; written < end; { // A copy that overlaps itself repeats.
			written += copy(out[written:end], out[from:written])
		}
		return end, at, true
	}
	return 0, 0, false
}

const (
	// chunkSize is what is moved at once, whatever the length wanted. The excess is written over by what follows.
	chunkSize = 16
	// margin is room for the longest copy after the longest literal whose length is in its first byte.
	margin          = 128
	maxShortLiteral = 60
	// maxInWord is the longest literal that fits eight bytes, between its own first byte and the next element's.
	maxInWord = 6
)

// copyForms says, for each first byte, how to get a copy's length and distance. Other elements get an impossible pair.
var copyForms = func() (forms [256]copyForm) {
	for tag := range uint16(len(forms)) {
		switch tag & 3 {
		case copy1:
			forms[tag] = copyForm{length: 4 + tag>>2&7, high: tag >> 5 << 8, mask: 0xff}
		case copy2:
			forms[tag] = copyForm{length: tag>>2 + 1, mask: 0xffff}
		default:
			forms[tag] = copyForm{length: 1}
		}
	}
	return forms
}()

type copyForm struct {
	length, high uint16
	mask         uint32
}

func wordAt(p unsafe.Pointer, at uintptr) uintptr {
	return uintptr(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, at))[:]))
}

func move(to, from unsafe.Pointer, length uintptr) {
	for done := uintptr(0); done < length; done += chunkSize {
		*(*[chunkSize]byte)(unsafe.Add(to, done)) = *(*[chunkSize]byte)(unsafe.Add(from, done))
	}
}

// decodeShortPortable decodes for as long as the elements are of the usual forms, and far from the end of either
// buffer. It always leaves some of src. The margins in its loop's condition stand in for all other bounds checks.
func decodeShortPortable(out, src []byte, outStart, srcStart int) (int, int) {
	to, from, forms := unsafe.Pointer(unsafe.SliceData(out)), unsafe.Pointer(unsafe.SliceData(src)), &copyForms
	outEnd, srcEnd := uintptr(max(len(out)-margin, 0)), uintptr(max(len(src)-margin, 0))
	written, at := uintptr(outStart), uintptr(srcStart)
	for written < outEnd && at < srcEnd {
		word := wordAt(from, at)
		if word&3 == literal {
			tag := word & 0xff
			if tag >= maxShortLiteral<<2 {
				break
			}
			move(unsafe.Add(to, written), unsafe.Add(from, at+1), tag>>2+1)
			written, at = written+tag>>2+1, at+tag>>2+2
			// Each step waits for the next element's first byte, which a shift finds sooner than a load.
			if word = word >> 16 >> ((tag + tag) & 63); tag >= maxInWord<<2 {
				word = wordAt(from, at)
			}
		}
		form := forms[byte(word)]
		length, distance := uintptr(form.length), wordAt(from, at+1)&uintptr(form.mask)|uintptr(form.high)
		if distance < length || distance > written {
			break
		}
		move(unsafe.Add(to, written), unsafe.Add(to, written-distance), length)
		written, at = written+length, at+1+word&3
	}
	return int(written), int(at)
}
