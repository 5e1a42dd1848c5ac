package wire

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
)

// Transcoder turns the other encodings of values into the plain one. Its memory is reused from page to page.
type Transcoder struct {
	plain             []byte
	numbers, prefixes []int64
}

func errEncoding(e format.Encoding) error {
	return fmt.Errorf("the encoding %s (%d) cannot be read here: write the file with a newer or more usual one", e, int32(e))
}

// Plain returns a reader of a page's values, which may take up to maxPage bytes.
func (t *Transcoder) Plain(page Page, p Physical, maxPage int) (_ Plain, err error) {
	is := func(types ...format.Type) bool { return slices.Contains(types, p.Type) }
	src, most := page.Values, min(page.Count, maxPage/8)
	switch e := page.Encoding; {
	case e == format.Plain || len(src) == 0:
		return Plain{Physical: p, Src: src}, nil
	case e == format.RLE && is(format.Boolean):
		err = t.booleans(src, most)
	case e == format.DeltaBinaryPacked && is(format.Int32, format.Int64):
		err = t.integers(src, p, most)
	case e == format.DeltaLengthByteArray && is(format.ByteArray),
		e == format.DeltaByteArray && is(format.ByteArray, format.FixedLenByteArray):
		err = t.byteArrays(src, p, e == format.DeltaByteArray, most, maxPage)
	case e == format.ByteStreamSplit && p.Size() > 0:
		if t.plain, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(t.plain, src, p.Size()); err != nil {
			err = Damaged("%w", err)
		}
	default:
		err = errEncoding(e)
	}
	if err == errDeltaCount && most < page.Count {
		err = ErrPageTooLarge
	}
	return Plain{Physical: p, Src: t.plain}, err
}

// booleans takes up to most values, since the page's count includes its nulls.
func (t *Transcoder) booleans(src []byte, most int) error {
	src, _, err := cutSized(src)
	var runs Runs
	runs.Reset(src, 1)
	t.plain = t.plain[:0]
	var value [1]int32
	for i := 0; i < most && runs.Read(value[:]) == nil; i++ {
		if i&7 == 0 {
			t.plain = append(t.plain, 0)
		}
		t.plain[i>>3] |= byte(value[0]&1) << (i & 7)
	}
	return err
}

func (t *Transcoder) integers(src []byte, p Physical, most int) (err error) {
	t.numbers, _, err = cutDeltas(t.numbers, src, most)
	if t.plain = t.plain[:0]; p.Type == format.Int64 {
		t.plain = AppendWords(t.plain, t.numbers)
		return err
	}
	for _, v := range t.numbers {
		t.plain = binary.LittleEndian.AppendUint32(t.plain, uint32(v))
	}
	return err
}

// byteArrays reads lengths and then bytes. If shared, they follow the lengths of what each value shares with the last.
func (t *Transcoder) byteArrays(src []byte, p Physical, shared bool, most, maxPage int) (err error) {
	if shared {
		if t.prefixes, src, err = cutDeltas(t.prefixes, src, most); err != nil {
			return err
		}
	}
	if t.numbers, src, err = cutDeltas(t.numbers, src, most); err != nil {
		return err
	}
	if shared && len(t.prefixes) != len(t.numbers) {
		return errShortPage
	}
	t.plain = t.plain[:0]
	var last []byte
	for i, length := range t.numbers {
		prefix, suffix := 0, int(uint32(length))
		if shared {
			prefix = int(uint32(t.prefixes[i]))
		}
		switch {
		case prefix > len(last) || suffix > len(src) || p.Type == format.FixedLenByteArray && prefix+suffix != p.Length:
			return errShortPage
		case len(t.plain)+prefix+suffix > maxPage:
			return ErrPageTooLarge
		case p.Type == format.ByteArray:
			t.plain = binary.LittleEndian.AppendUint32(t.plain, uint32(prefix+suffix))
		}
		start := len(t.plain)
		t.plain = append(append(t.plain, last[:prefix]...), src[:suffix]...)
		last, src = t.plain[start:], src[suffix:]
	}
	return nil
}

var (
	errDeltas     = Damaged("a page's deltas cannot be read")
	errDeltaCount = Damaged("a page has more values than it claims")
)

// cutDeltas decodes the delta-packed numbers at the start of src. Sums wrap, so 64 bits serve for 32 as well.
func cutDeltas(dst []int64, src []byte, most int) (numbers []int64, rest []byte, err error) {
	end, err := measureDeltas(src, most)
	if err != nil {
		return dst[:0], nil, err
	}
	if dst, err = new(delta.BinaryPackedEncoding).DecodeInt64(dst, src[:end]); err != nil {
		return dst[:0], nil, errDeltas
	}
	return dst, src[end:], nil
}

// measureDeltas finds where delta-packed numbers end, which parquet-go does not tell, and checks their widths.
func measureDeltas(src []byte, most int) (end int, err error) {
	varint := func() uint64 {
		v, n := binary.Uvarint(src[min(end, len(src)):])
		if n <= 0 {
			err = errDeltas
		}
		end += max(n, 0)
		return v
	}
	blockSize, parts, count, _ := varint(), varint(), varint(), varint()
	if err != nil || parts == 0 || blockSize < parts || blockSize > 1<<16 {
		return 0, errDeltas
	}
	if count > uint64(most) {
		return 0, errDeltaCount
	}
	partSize := int(blockSize / parts)
	for left := int(count) - 1; left > 0; {
		if varint(); err != nil || end+int(parts) > len(src) {
			return 0, errDeltas
		}
		widths := src[end:][:parts]
		end += len(widths)
		for ; left > 0 && len(widths) > 0; left, widths = left-partSize, widths[1:] {
			values := end + (min(left, partSize)*int(widths[0])+7)/8
			if widths[0] > 64 || values > len(src) {
				return 0, errDeltas
			}
			end += partSize * int(widths[0]) / 8
		}
	}
	return min(end, len(src)), nil
}
