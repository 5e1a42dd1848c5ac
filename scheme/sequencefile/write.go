package sequencefile

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// blockBytes is how much comes between sync marks: Hadoop's own size for compressed blocks.
const blockBytes = 1 << 20

// fileFormat writes one field as the key and another as the value.
type fileFormat struct {
	header
	fields tuple.Fields
	// sources has the position of the key's field and the value's, or -1 for a NullWritable that has none.
	sources   [2]int
	writables [2]*writable
	blockSize int
}

func (s sequenceScheme) Format(target scheme.Target) (scheme.Format, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	f := &fileFormat{fields: target.Fields, blockSize: blockBytes}
	if target.BlockSize > 0 { // A block is held as it is gathered, and again once it is compressed.
		f.blockSize = int(min(blockBytes, target.BlockSize/3+1))
	}
	var err error
	if f.sources, err = sourcesOf(target.Fields); err != nil {
		return nil, err
	}
	for part, class := range []string{s.KeyClass, s.ValueClass} {
		if f.writables[part], err = f.choose(part, class); err != nil {
			return nil, err
		}
		f.classes[part] = f.writables[part].class
	}
	f.codec = codecs[s.compression()]
	f.byBlock = f.isCompressed() && !strings.EqualFold(s.CompressionType, "record")
	// The mark is random so that no value can hold it, not even another SequenceFile.
	marker := make([]byte, syncSize)
	_, err = rand.Read(marker)
	f.setSync(marker)
	return f, err
}

// sourcesOf goes by the names key and value where the fields have them, and otherwise by their order.
func sourcesOf(fields tuple.Fields) ([2]int, error) {
	switch key, value := fields.Index("key"), fields.Index("value"); {
	case len(fields) == 1 && key == 0:
		return [2]int{0, -1}, nil
	case len(fields) == 1:
		return [2]int{-1, 0}, nil
	case len(fields) != 2:
		return [2]int{}, fmt.Errorf("a SequenceFile holds a key and a value, not %d fields: keep two of them, or one", len(fields))
	case key == 1 || value == 0:
		return [2]int{1, 0}, nil
	}
	return [2]int{0, 1}, nil
}

func (f *fileFormat) choose(part int, class string) (*writable, error) {
	source := f.sources[part]
	switch {
	case class == "" && source < 0:
		return nullWritable, nil
	case class == "":
		return writableFor(f.fields[source].Type), nil
	}
	w, err := writableNamed(class)
	switch {
	case err != nil || w == nullWritable:
	case source < 0:
		err = fmt.Errorf("%sClass is %s, but there is no field for the %[1]s", fieldNames[part], class)
	case w != textWritable && w.Type != f.fields[source].Type:
		err = fmt.Errorf("a %s cannot hold the %s field %q: cast it to %s", class, f.fields[source].Type, f.fields[source].Name, w.Type)
	}
	return w, err
}

func (f *fileFormat) Header() []byte { return f.append(nil) }

func (f *fileFormat) Footer([]scheme.PlacedBlock) ([]byte, error) { return nil, nil }

func (f *fileFormat) NewEncoder() scheme.Encoder {
	return &encoder{fileFormat: f, asText: tuple.Column{Type: tuple.String, Strings: make([]string, 1)}}
}

type encoder struct {
	*fileFormat
	// A block is runs of records, each after a sync mark. count is the records in the latest, which starts at start.
	data         []byte
	start, count int
	// For a compressed block, keys and values each gather a run of lengths and a run of contents.
	lengths, contents [2][]byte

	parts           [2][]byte
	asText          tuple.Column
	spelled, packed []byte
}

func (e *encoder) Encode(b *tuple.Batch, faults *tuple.Faults) error {
	for row := range b.Len {
		if err := e.serialise(b, row); err != nil {
			faults.Add(row, err)
			continue
		}
		if err := e.add(); err != nil {
			return err
		}
		if e.gathered() >= blockBytes {
			if err := e.endRun(); err != nil {
				return err
			}
		}
	}
	return nil
}

// serialise puts a record's key and value in parts.
func (e *encoder) serialise(b *tuple.Batch, row int) error {
	for part, source := range e.sources {
		if source < 0 {
			continue
		}
		w, name, c, at := e.writables[part], e.fields[source].Name, b.Columns[source], row
		if c.IsNull(row) && w != nullWritable {
			return fmt.Errorf("field %q is null, which a %s cannot be: replace nulls with ??, or drop the field to write a NullWritable", name, w.name())
		}
		if w == textWritable {
			if c.Type != tuple.String {
				e.spelled = text.Append(e.spelled[:0], c, row)
				e.asText.Strings[0], c, at = tuple.View(e.spelled), &e.asText, 0
			}
			if !utf8.ValidString(c.Strings[at]) {
				return tuple.BadValue(name, c.Strings[at], "is not valid UTF-8, which a Text must be: cast it to bytes to keep it")
			}
		}
		var fits bool
		if e.parts[part], fits = w.encode(e.parts[part][:0], c, at); !fits {
			return tuple.BadValue(name, string(text.Append(nil, c, at)), "does not fit a "+w.name())
		}
	}
	return nil
}

func (e *encoder) add() (err error) {
	if e.count++; e.count == 1 {
		e.data = append(e.data, e.sync[:]...)
	}
	if e.byBlock {
		for part, serialised := range e.parts {
			e.lengths[part] = appendVInt(e.lengths[part], int64(len(serialised)))
			e.contents[part] = append(e.contents[part], serialised...)
		}
		return nil
	}
	key, value := e.parts[0], e.parts[1]
	if e.isCompressed() {
		e.packed, err = e.codec.Pack(e.packed[:0], value)
		value = e.packed
	}
	e.data = binary.BigEndian.AppendUint32(e.data, uint32(len(key)+len(value)))
	e.data = append(append(binary.BigEndian.AppendUint32(e.data, uint32(len(key))), key...), value...)
	return err
}

// gathered is the size of the latest run.
func (e *encoder) gathered() int {
	return len(e.data) - e.start + len(e.lengths[0]) + len(e.contents[0]) + len(e.lengths[1]) + len(e.contents[1])
}

func (e *encoder) endRun() (err error) {
	if e.byBlock && e.count > 0 {
		e.data = appendVInt(e.data, int64(e.count))
		for _, buffer := range []*[]byte{&e.lengths[0], &e.contents[0], &e.lengths[1], &e.contents[1]} {
			if e.packed, err = e.codec.Pack(e.packed[:0], *buffer); err != nil {
				return err
			}
			e.data, *buffer = append(appendVInt(e.data, int64(len(e.packed))), e.packed...), (*buffer)[:0]
		}
	}
	e.start, e.count = len(e.data), 0
	return nil
}

func (e *encoder) Full() bool { return e.start > 0 || e.gathered() >= e.blockSize }

func (e *encoder) Cut() (scheme.Block, error) {
	err := e.endRun()
	block := scheme.Block{Data: e.data}
	e.data, e.start = e.data[:0], 0
	return block, err
}
