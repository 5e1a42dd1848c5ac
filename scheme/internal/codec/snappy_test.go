package codec

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

// prices is a column of numbers, as Parquet stores one.
func prices(n int) (content []byte) {
	random := rand.New(rand.NewPCG(1, 0))
	for range n {
		content, _ = binary.Append(content, binary.LittleEndian, float64(random.IntN(50_000))/100)
	}
	return content
}

// checkSnappy compares our decoder with the library's, and the assembly with its twin.
func checkSnappy(t *testing.T, packed []byte) {
	const limit, guard = 1 << 20, 256
	size, at := binary.Uvarint(packed)
	if at <= 0 || at > binary.MaxVarintLen32 || size > limit {
		return
	}
	room := bytes.Repeat([]byte{'g'}, int(size)+guard)
	got, err := Snappy.Unpack(room[:0], packed, limit)
	want, wantErr := snappy.DecodeStrict(nil, packed)
	if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes and the error %v, want %d and %v", len(got), err, len(want), wantErr)
	}
	if bytes.Count(room[size:], []byte{'g'}) != guard {
		t.Fatal("it wrote past the end")
	}
	fast, portable := make([]byte, size), make([]byte, size)
	for written, ok := 0, true; ok && at < len(packed); {
		wantWritten, wantAt := decodeShortPortable(portable, packed, written, at)
		start := written
		if written, at = decodeShort(fast, packed, written, at); written != wantWritten || at != wantAt || !bytes.Equal(fast[start:written], portable[start:written]) {
			t.Fatalf("the assembly stops at %d and %d, and its twin at %d and %d", written, at, wantWritten, wantAt)
		}
		decodeElement(portable, packed, written, at)
		written, at, ok = decodeElement(fast, packed, written, at)
	}
}

func TestSnappyAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for i, content := range [][]byte{prices(2000), mixed(1, 700), mixed(2, 20_000), mixed(3, 200_000)} {
		for _, packed := range [][]byte{s2.EncodeSnappy(nil, content), s2.EncodeSnappyBetter(nil, content)} {
			checkSnappy(t, packed)
			for range 200 >> (2 * i) {
				changed := slices.Clone(packed)
				changed[random.IntN(len(changed))] = byte(random.Uint32())
				checkSnappy(t, changed)
			}
		}
	}
}

func FuzzSnappy(f *testing.F) {
	f.Add(s2.EncodeSnappy(nil, prices(100)))
	f.Add(s2.EncodeSnappy(nil, mixed(1, 1500)))
	f.Fuzz(checkSnappy)
}

func BenchmarkSnappy(b *testing.B) {
	content := prices(1 << 17)
	packed := s2.EncodeSnappy(nil, content)
	for name, unpack := range map[string]func() ([]byte, error){
		"ours": func() ([]byte, error) { return Snappy.Unpack(content[:0], packed, len(content)) },
		"s2":   func() ([]byte, error) { return s2.Decode(content, packed) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if _, err := unpack(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
