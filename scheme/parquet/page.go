package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/internal/codec"
	"github.com/weir/weir/scheme/parquet/internal/wire"
)

// pageWriter compresses and frames pages. An encoder's columns share its memory.
type pageWriter struct {
	codec                          codec.Codec
	runs, indices, content, packed []byte
}

// dataPage is a page before it is compressed. Its levels are 1 for a value and 0 for a null.
type dataPage struct {
	levels   []byte
	nulls    int
	encoding format.Encoding
	values   []byte
}

// encodeIndices returns a page's values as indices into a dictionary of that many entries, which is one or more.
func (p *pageWriter) encodeIndices(indices []int32, entries int) (_ []byte, err error) {
	encoding := rle.Encoding{BitWidth: max(1, bits.Len(uint(entries-1)))}
	p.runs, err = encoding.EncodeInt32(p.runs, indices)
	p.indices = append(append(p.indices[:0], byte(encoding.BitWidth)), p.runs...)
	return p.indices, err
}

// appendData writes a page of the first version, which every reader takes. It also returns the size uncompressed.
func (p *pageWriter) appendData(dst []byte, page dataPage) (_ []byte, unpacked int, err error) {
	if p.runs, err = (&rle.Encoding{BitWidth: 1}).EncodeLevels(p.runs, page.levels); err != nil {
		return nil, 0, err
	}
	p.content = binary.LittleEndian.AppendUint32(p.content[:0], uint32(len(p.runs)))
	p.content = append(append(p.content, p.runs...), page.values...)
	return p.append(dst, p.content, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(len(page.levels)), Encoding: page.encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(page.nulls)},
	})})
}

func (p *pageWriter) appendDictionary(dst, plain []byte, entries int) (_ []byte, unpacked int, err error) {
	return p.append(dst, plain, format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}),
	})
}

func (p *pageWriter) append(dst, content []byte, header format.PageHeader) (_ []byte, unpacked int, err error) {
	if p.packed, err = p.codec.Pack(p.packed[:0], content); err != nil {
		return nil, 0, err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(content)), int32(len(p.packed))
	header.CRC = int32(crc32.ChecksumIEEE(p.packed))
	encoded, err := wire.Marshal(&header)
	return append(append(dst, encoded...), p.packed...), len(encoded) + len(content), err
}
