package wire

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/internal/codec"
	"github.com/weir/weir/tuple"
)

// FuzzRuns reads what parquet-go encodes, in pieces of any size, and then the same input as if it were encoded.
func FuzzRuns(f *testing.F) {
	for width := range uint8(33) {
		f.Add(append(bytes.Repeat([]byte{7}, 40), "bit-packed groups of eight, and a tail"...), width, width)
	}
	f.Fuzz(func(t *testing.T, input []byte, width, piece uint8) {
		width %= 33
		want := make([]int32, len(input))
		for i, b := range input {
			want[i] = int32(uint64(b) * 0x9e3779b9 & (1<<width - 1))
		}
		encoded, err := (&rle.Encoding{BitWidth: int(width)}).EncodeInt32(nil, want)
		if err != nil {
			t.Fatal(err)
		}
		var runs Runs
		runs.Reset(slices.Clip(encoded), int(width))
		for part := range slices.Chunk(want, 1+int(piece)) {
			got := slices.Repeat(part[:1], len(part))
			if !runs.Skip(len(part), part[0]) {
				err = runs.Read(got)
			}
			if err != nil || !slices.Equal(got, part) {
				t.Fatalf("got %v and the error %v, want %v", got, err, part)
			}
		}
		if runs.Read(make([]int32, 8)) == nil {
			t.Fatal("it read past the end")
		}
		runs.Reset(slices.Clip(input), int(width))
		_ = runs.Read(make([]int32, 8*len(input)))
	})
}

func TestDeltaByteArraysAgreeWithParquetGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{0, 1, 2, 33, 129, 130, 1000} {
		var want []string
		var joined []byte
		offsets := []uint32{0}
		for i := range count {
			want = append(want, "shared prefix"[:random.IntN(13)]+"suffix"[random.IntN(6):])
			joined = append(joined, want[i]...)
			offsets = append(offsets, uint32(len(joined)))
		}
		lengths, _ := new(delta.LengthByteArrayEncoding).EncodeByteArray(nil, joined, offsets)
		prefixes, _ := new(delta.ByteArrayEncoding).EncodeByteArray(nil, joined, offsets)
		for encoding, encoded := range map[format.Encoding][]byte{format.DeltaLengthByteArray: lengths, format.DeltaByteArray: prefixes} {
			got := tuple.NewColumn(tuple.Bytes)
			plain, err := new(Transcoder).Plain(Page{Count: count, Encoding: encoding, Values: encoded}, Physical{Type: format.ByteArray}, 1<<20)
			if err == nil {
				err = plain.Read(got, count, 100)
			}
			if err != nil || !slices.Equal(got.Strings, want) {
				t.Fatalf("%d values as %s: the error is %v", count, encoding, err)
			}
		}
	}
}

func FuzzTranscode(f *testing.F) {
	numbers, _ := new(delta.BinaryPackedEncoding).EncodeInt64(nil, []int64{1, 5, -9, 1 << 40})
	words, _ := new(delta.ByteArrayEncoding).EncodeByteArray(nil, []byte("abcabdx"), []uint32{0, 3, 6, 7})
	f.Add(numbers, uint8(format.DeltaBinaryPacked), uint8(format.Int64))
	f.Add(words, uint8(format.DeltaByteArray), uint8(format.ByteArray))
	f.Add([]byte("\x02\x00\x00\x00\x03\x05"), uint8(format.RLE), uint8(format.Boolean))
	f.Fuzz(func(t *testing.T, values []byte, encoding, stored uint8) {
		const maxPage = 1 << 14
		physical := Physical{Type: format.Type(stored % 8), Length: 3}
		plain, err := new(Transcoder).Plain(Page{Count: 1 << 30, Encoding: format.Encoding(encoding % 10), Values: values}, physical, maxPage)
		if len(plain.Src) > max(maxPage+4, len(values)) {
			t.Fatalf("%d bytes became %d", len(values), len(plain.Src))
		}
		for out := tuple.NewColumn(physical.Raw()); err == nil; {
			err = plain.Read(out, 3, maxPage)
		}
	})
}

func TestOldLZ4IsReadFramedOrBare(t *testing.T) {
	content := bytes.Repeat([]byte("page "), 100)
	for _, c := range []codec.Codec{codec.LZ4, codec.HadoopFramed(codec.LZ4)} {
		packed, _ := c.Pack(nil, content)
		if got, err := unpack(codecs[format.Lz4], nil, packed, len(content)); err != nil || !bytes.Equal(got, content) {
			t.Errorf("got %q and the error %v", got, err)
		}
	}
}
