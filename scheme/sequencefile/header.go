package sequencefile

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	magic = "SEQ"
	// version has been the format's since 2007. The one before lacks only the metadata.
	version = 6
	// syncEscape stands where a record's length would, before the 16 bytes that end a file's header.
	syncEscape = -1
	syncSize   = 4 + 16
	// maxClassName is Java's own limit.
	maxClassName = 1<<16 - 1
)

// header is the start of a file.
type header struct {
	// classes are the key's and the value's.
	classes [2]string
	// codec has no class if nothing is compressed.
	codec   hadoopCodec
	byBlock bool
	// sync is the whole mark, with its escape.
	sync [syncSize]byte
}

func (h *header) setSync(marker []byte) {
	binary.BigEndian.PutUint32(h.sync[:], syncEscape&0xffffffff)
	copy(h.sync[4:], marker)
}

func (h *header) isCompressed() bool { return h.codec.class != "" }

func (h *header) append(dst []byte) []byte {
	dst = appendText(appendText(append(append(dst, magic...), version), h.classes[0]), h.classes[1])
	switch {
	case !h.isCompressed():
		dst = append(dst, 0, 0)
	case h.byBlock:
		dst = appendText(append(dst, 1, 1), h.codec.class)
	default:
		dst = appendText(append(dst, 1, 0), h.codec.class)
	}
	const noMetadata = 0
	return append(binary.BigEndian.AppendUint32(dst, noMetadata), h.sync[4:]...)
}

func readHeader(in *input) (*header, error) {
	if in.atEnd() {
		return nil, errors.New("the file is empty, which no finished SequenceFile is")
	}
	if start := string(in.next(len(magic))); in.err == errCutShort || in.err == nil && start != magic {
		return nil, errors.New("not a SequenceFile: set format to what it holds")
	}
	found := in.next(1)[0]
	if in.err == nil && found != version && found != version-1 {
		return nil, fmt.Errorf("version %d of SequenceFile cannot be read: only %d and %d can", found, version-1, version)
	}
	h := &header{classes: [2]string{readClass(in), readClass(in)}}
	flags := [2]byte(in.next(2))
	if h.byBlock = flags[1] != 0; flags[0] != 0 {
		h.codec = readCodec(in)
	} else if h.byBlock {
		in.fail(damaged("it has compressed blocks but no codec"))
	}
	if found == version {
		for texts := 2 * in.int32(); texts > 0 && in.err == nil; texts-- {
			in.skip(in.length())
		}
	}
	h.setSync(in.next(syncSize - 4))
	return h, in.err
}

func readClass(in *input) string {
	length := in.length()
	if length > maxClassName {
		in.fail(damaged("its header names no class"))
	}
	return string(in.append(nil, length))
}

func readCodec(in *input) hadoopCodec {
	class := readClass(in)
	for _, c := range codecs {
		if c.class == class && class != "" {
			return c
		}
	}
	in.fail(fmt.Errorf("the codec %q cannot be read: write the file with zlib, gzip, snappy, lz4, zstd or bzip2", class))
	return hadoopCodec{}
}
