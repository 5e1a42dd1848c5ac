package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

const (
	encryptedMagic = "PARE"
	trailerSize    = 4 + len(Magic)
	// tailSize is enough to get most footers in one read.
	tailSize  = 16 << 10
	maxFooter = 256 << 20
)

var errEncrypted = errors.New("the Parquet file is encrypted: decrypt it first")

// AppendFooter appends all that follows a file's last row group.
func AppendFooter(dst []byte, metadata *format.FileMetaData) ([]byte, error) {
	encoded, err := Marshal(metadata)
	dst = binary.LittleEndian.AppendUint32(append(dst, encoded...), uint32(len(encoded)))
	return append(dst, Magic...), err
}

// ReadFooter returns the metadata of a file of that size.
func ReadFooter(file io.ReaderAt, size int64) (*format.FileMetaData, error) {
	if size == 0 {
		return nil, errors.New("the file is empty, which no finished Parquet file is")
	}
	tail := make([]byte, min(size, tailSize))
	if err := readAt(file, tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	if len(tail) < len(Magic)+trailerSize || string(tail[len(tail)-len(Magic):]) != Magic {
		return nil, explainMissingFooter(file, size)
	}
	tail, trailer := tail[:len(tail)-trailerSize], tail[len(tail)-trailerSize:]
	length := int64(binary.LittleEndian.Uint32(trailer))
	start := size - int64(trailerSize) - length
	switch {
	case start < int64(len(Magic)):
		return nil, Damaged("its footer claims to be larger than the file")
	case length > maxFooter:
		return nil, fmt.Errorf("the Parquet footer is over the limit of %d MB", maxFooter>>20)
	case length > int64(len(tail)):
		tail = make([]byte, length)
		if err := readAt(file, tail, start); err != nil {
			return nil, err
		}
	}
	metadata := new(format.FileMetaData)
	if _, err := Unmarshal(tail[len(tail)-int(length):], metadata); err != nil {
		return nil, Damaged("its footer cannot be read: %w", err)
	}
	if metadata.EncryptionAlgorithm.Value != nil {
		return nil, errEncrypted
	}
	return metadata, nil
}

func explainMissingFooter(file io.ReaderAt, size int64) error {
	head := make([]byte, min(size, int64(len(Magic))))
	if err := readAt(file, head, 0); err != nil {
		return err
	}
	switch string(head) {
	case Magic:
		return Damaged("it has no footer, so it was cut short or is still being written")
	case encryptedMagic:
		return errEncrypted
	}
	return errors.New("not a Parquet file: set format to what it holds")
}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	if n == len(dst) {
		return nil
	}
	if err == io.EOF {
		return Damaged("it has become shorter while being read")
	}
	return err
}
