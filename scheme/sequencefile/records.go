package sequencefile

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/weir/weir/scheme/internal/codec"
)

// records reads the serialised keys and values between two sync marks. Its memory is reused from split to split.
type records struct {
	input
	*header
	// end is the offset from which a sync mark starts another split's records.
	end       int64
	maxRecord int
	// used says whether to unpack keys, and values.
	used [2]bool

	// held is what the records since the last release point into.
	held, packed []byte
	// In a block, keys and values each have a run of lengths and a run of contents.
	inBlock           int
	buffers           [2][2][]byte
	lengths, contents [2][]byte
}

// release lets the memory of the records so far be reused.
func (r *records) release() { r.held = r.held[:0] }

// mustRelease reports whether the records so far are to be done with before next is called again.
func (r *records) mustRelease() bool {
	const mostHeld = 1 << 20
	return len(r.held) >= mostHeld || r.byBlock && r.inBlock == 0
}

// next returns a record's key and value, or io.EOF.
func (r *records) next() (parts [2][]byte, err error) {
	if r.byBlock {
		return r.nextInBlock()
	}
	length, keyLength, err := r.recordLengths()
	if err != nil {
		return parts, err
	}
	start := len(r.held)
	if !r.isCompressed() {
		r.held = r.input.append(r.held, length)
	} else if r.held = r.input.append(r.held, keyLength); r.used[1] {
		r.held = r.unpack(r.held, length-keyLength, r.maxRecord-keyLength)
	} else {
		r.skip(length - keyLength)
	}
	if r.err != nil {
		return parts, r.err
	}
	return [2][]byte{r.held[start:][:keyLength], r.held[start+keyLength:]}, nil
}

// recordLengths passes over any sync marks, and reads how long the next record and its key are.
func (r *records) recordLengths() (length, keyLength int, err error) {
	for length = syncEscape; length == syncEscape; {
		if length, err = r.lengthOrSync(); err != nil {
			return 0, 0, err
		}
	}
	switch keyLength = r.int32(); {
	case keyLength < 0 || keyLength > length:
		r.fail(damaged("the record before byte %d has impossible lengths", r.offset))
	case length > r.maxRecord:
		r.fail(r.tooLarge())
	}
	return length, keyLength, r.err
}

// lengthOrSync reads a record's length or a whole sync mark. It returns io.EOF at the end of the split.
func (r *records) lengthOrSync() (int, error) {
	if r.atEnd() {
		return 0, io.EOF
	}
	at := r.offset
	length := r.int32()
	if length == syncEscape {
		if marker := r.input.next(syncSize - 4); string(marker) != string(r.sync[4:]) {
			r.fail(damaged("the sync mark at byte %d is not the file's own", at))
		} else if at >= r.end {
			return 0, io.EOF
		}
	}
	return length, r.err
}

func (r *records) tooLarge() error {
	return fmt.Errorf("a record or block near byte %d is too large, or the file is damaged: raise maxRecord, which is %d bytes", r.offset, r.maxRecord)
}

// unpack reads size bytes and appends their content, which may be up to limit bytes.
func (r *records) unpack(dst []byte, size, limit int) []byte {
	if r.packed = r.input.append(r.packed[:0], size); r.err != nil || size == 0 {
		return dst
	}
	content, err := r.codec.Unpack(dst, r.packed, limit)
	if errors.Is(err, codec.ErrTooLarge) {
		r.fail(r.tooLarge())
	} else if err != nil {
		r.fail(damaged("the data before byte %d cannot be unpacked: %w", r.offset, err))
	}
	return content
}

// nextBlock reads a block, and unpacks the parts that are used.
func (r *records) nextBlock() error {
	if length, err := r.lengthOrSync(); err != nil {
		return err
	} else if length != syncEscape {
		return damaged("the block before byte %d has no sync mark", r.offset)
	}
	r.inBlock = r.length()
	limit := min(recordsInBlock*r.maxRecord, math.MaxInt32)
	for part := range r.buffers {
		for i, buffer := range r.buffers[part] {
			if size := r.length(); size > limit {
				r.fail(r.tooLarge())
			} else if r.used[part] {
				r.buffers[part][i] = r.unpack(buffer[:0], size, limit)
			} else {
				r.skip(size)
			}
		}
		r.lengths[part], r.contents[part] = r.buffers[part][0], r.buffers[part][1]
	}
	return r.err
}

func (r *records) nextInBlock() (parts [2][]byte, err error) {
	for r.inBlock == 0 {
		if err := r.nextBlock(); err != nil {
			return parts, err
		}
	}
	r.inBlock--
	for part, used := range r.used {
		if !used {
			continue
		}
		length, rest, ok := cutVInt(r.lengths[part])
		content := r.contents[part]
		if !ok || length < 0 || length > int64(len(content)) || r.inBlock == 0 && (len(rest) > 0 || length < int64(len(content))) {
			return parts, damaged("the block before byte %d does not hold the records that it claims", r.offset)
		}
		parts[part], r.contents[part], r.lengths[part] = content[:length], content[length:], rest
	}
	if len(parts[0])+len(parts[1]) > r.maxRecord {
		return parts, r.tooLarge()
	}
	return parts, nil
}
