package wire

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/internal/codec"
)

// ErrPageTooLarge reports a page that would take more memory than Source.MaxPage.
var ErrPageTooLarge = errors.New("a page is too large")

const (
	usualHeader = 256
	leastRead   = 32 << 10
)

// Source is a file that pages are read from.
type Source struct {
	File io.ReaderAt
	Size int64
	// ReadSize is the least read that is worth making.
	ReadSize int64
	// MaxPage is the most bytes that a page may take, packed or not.
	MaxPage int
}

// Page is a page's content, unpacked and in its parts.
type Page struct {
	IsDictionary bool
	// Count is the number of entries, nulls too.
	Count    int
	Encoding format.Encoding
	// The levels are for a Runs to read.
	Repetitions, Definitions []byte
	Values                   []byte
}

// Pages reads the pages of a column chunk in order. Its memory is reused from one chunk to the next.
type Pages struct {
	source             *Source
	codec              codec.Codec
	repeated, nullable bool
	offset, end        int64  // the part of the chunk that has not been fetched
	window             []byte // the part that has been fetched but not used, within buffer
	buffer             []byte
	data, dictionary   []byte
}

// Reset starts on a chunk, of a column that may have repetition and definition levels.
func (p *Pages) Reset(source *Source, chunk *format.ColumnMetaData, repeated, nullable bool) (err error) {
	start := chunk.DataPageOffset
	if at := chunk.DictionaryPageOffset; at > 0 && at < start {
		start = at
	}
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > source.Size-start {
		return Damaged("a column lies outside the file")
	}
	p.source, p.repeated, p.nullable = source, repeated, nullable
	p.offset, p.end, p.window = start, start+chunk.TotalCompressedSize, nil
	p.codec, err = Codec(chunk.Codec)
	return err
}

// fetch makes the window n bytes long at least, or as long as the chunk allows.
func (p *Pages) fetch(n int) error {
	had := len(p.window)
	if had >= n || p.offset == p.end {
		return nil
	}
	more := int(min(max(int64(n-had+usualHeader), leastRead, p.source.ReadSize), p.end-p.offset))
	p.buffer = append(slices.Grow(p.buffer[:0], had+more), p.window...)[:had+more]
	p.window = p.buffer
	p.offset += int64(more)
	return readAt(p.source.File, p.window[had:], p.offset-int64(more))
}

func (p *Pages) header() (*format.PageHeader, error) {
	for want := usualHeader; ; want = 4 * len(p.window) {
		if err := p.fetch(want); err != nil {
			return nil, err
		}
		header := new(format.PageHeader)
		length, err := Unmarshal(p.window, header)
		switch {
		case err == nil:
			p.window = p.window[length:]
			return header, nil
		case len(p.window) == 0:
			return nil, Damaged("a column ends before its last record")
		case err != io.ErrUnexpectedEOF || p.offset == p.end || len(p.window) > p.source.MaxPage:
			return nil, Damaged("a page's header cannot be read: %w", err)
		}
	}
}

func (p *Pages) body(header *format.PageHeader) ([]byte, error) {
	size := int(header.CompressedPageSize)
	if size < 0 || header.UncompressedPageSize < 0 || int64(size) > int64(len(p.window))+p.end-p.offset {
		return nil, Damaged("a page does not fit in its column")
	}
	if max(size, int(header.UncompressedPageSize)) > p.source.MaxPage {
		return nil, ErrPageTooLarge
	}
	if err := p.fetch(size); err != nil {
		return nil, err
	}
	body := p.window[:size]
	p.window = p.window[size:]
	if header.CRC != 0 && crc32.ChecksumIEEE(body) != uint32(header.CRC) {
		return nil, Damaged("a page does not match its checksum")
	}
	return body, nil
}

// Next returns the next page. A data page is valid until the next call, and a dictionary until Reset.
func (p *Pages) Next() (Page, error) {
	for {
		header, err := p.header()
		if err != nil {
			return Page{}, err
		}
		body, err := p.body(header)
		if err != nil {
			return Page{}, err
		}
		var page Page
		switch size := int(header.UncompressedPageSize); {
		case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
			h := &header.DictionaryPageHeader.V
			p.dictionary, err = unpack(p.codec, p.dictionary, body, size)
			page = Page{IsDictionary: true, Count: int(h.NumValues), Encoding: h.Encoding, Values: p.dictionary}
		case header.Type == format.DataPage && header.DataPageHeader.Valid:
			page, err = p.version1(&header.DataPageHeader.V, body, size)
		case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
			page, err = p.version2(&header.DataPageHeaderV2.V, body, size)
		case header.Type == format.IndexPage:
			continue
		default:
			err = Damaged("a page is of no known kind")
		}
		if err == nil && page.Count < 0 {
			err = Damaged("a page has a negative number of values")
		}
		return page, err
	}
}

func (p *Pages) version1(h *format.DataPageHeader, body []byte, size int) (page Page, err error) {
	p.data, err = unpack(p.codec, p.data, body, size)
	page = Page{Count: int(h.NumValues), Encoding: h.Encoding, Values: p.data}
	if err == nil && p.repeated {
		page.Repetitions, page.Values, err = cutLevels(page.Values, h.RepetitionLevelEncoding)
	}
	if err == nil && p.nullable {
		page.Definitions, page.Values, err = cutLevels(page.Values, h.DefinitionLevelEncoding)
	}
	return page, err
}

func (p *Pages) version2(h *format.DataPageHeaderV2, body []byte, size int) (page Page, err error) {
	repetitions, definitions := int(h.RepetitionLevelsByteLength), int(h.DefinitionLevelsByteLength)
	levels := repetitions + definitions
	if repetitions < 0 || definitions < 0 || levels > min(len(body), size) {
		return page, errShortPage
	}
	valuesCodec := p.codec
	if h.IsCompressed.Valid && !h.IsCompressed.V {
		valuesCodec = codec.None
	}
	p.data, err = unpack(valuesCodec, p.data, body[levels:], size-levels)
	return Page{
		Count: int(h.NumValues), Encoding: h.Encoding,
		Repetitions: body[:repetitions], Definitions: body[repetitions:levels], Values: p.data,
	}, err
}

var errShortPage = Damaged("a page ends before its last value")

func cutLevels(src []byte, encoding format.Encoding) (levels, rest []byte, err error) {
	if encoding != format.RLE {
		return nil, nil, errEncoding(encoding)
	}
	return cutSized(src)
}

// cutSized takes off the front of src a length and that many bytes.
func cutSized(src []byte) (content, rest []byte, err error) {
	if len(src) < 4 || uint64(binary.LittleEndian.Uint32(src)) > uint64(len(src)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(src))
	return src[4:end], src[end:], nil
}

func unpack(c codec.Codec, room, packed []byte, size int) ([]byte, error) {
	if size == 0 {
		return room[:0], nil
	}
	content, err := c.Unpack(room[:0], packed, size)
	if err != nil {
		return nil, Damaged("a page cannot be unpacked: %w", err)
	}
	if len(content) != size {
		return nil, errShortPage
	}
	return slices.Grow(content, padding), nil
}
