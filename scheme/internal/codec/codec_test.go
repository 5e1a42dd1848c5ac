package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

var writable = map[string]Codec{
	"none": None, "snappy": Snappy, "lz4": LZ4, "zstd": Zstd, "gzip": Gzip, "zlib": Zlib,
	"framed snappy": HadoopFramed(Snappy), "framed lz4": HadoopFramed(LZ4),
}

// mixed has runs, repeats near and far, and noise.
func mixed(seed uint64, size int) (content []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	for len(content) < size {
		length := 1 + random.IntN(1<<random.IntN(9))
		distance := random.IntN(1 + min(len(content), 1<<random.IntN(18)))
		for range length {
			if distance == 0 {
				content = append(content, byte(random.Uint32()))
			} else {
				content = append(content, content[len(content)-distance])
			}
		}
	}
	return content[:size]
}

func TestContentComesBackWithinItsLimit(t *testing.T) {
	for name, c := range writable {
		for _, content := range [][]byte{nil, mixed(1, 1), mixed(2, 300), make([]byte, 100_000), mixed(3, 2*hadoopFrame+1)} {
			packed, err := c.Pack([]byte("kept"), content)
			if err != nil || !bytes.HasPrefix(packed, []byte("kept")) {
				t.Fatalf("%s: packing %d bytes: %v", name, len(content), err)
			}
			packed = packed[len("kept"):]
			for _, limit := range []int{len(content), 1 << 30} {
				got, err := c.Unpack([]byte("kept"), packed, limit)
				if err != nil || string(got) != "kept"+string(content) || cap(got) > 8*len(got)+1<<10 {
					t.Errorf("%s: %d bytes came back as %d in room for %d, with the error %v", name, len(content), len(got), cap(got), err)
				}
			}
			if _, err := c.Unpack(nil, packed, max(len(content)-1, 0)); err == nil && len(content) > 0 {
				t.Errorf("%s: %d bytes passed a lower limit", name, len(content))
			}
		}
	}
}

func FuzzHadoopFrames(f *testing.F) {
	c := HadoopFramed(Snappy)
	packed, _ := c.Pack(nil, mixed(1, 100))
	f.Add(packed)
	f.Fuzz(func(t *testing.T, packed []byte) {
		if content, _ := c.Unpack(nil, packed, 1000); len(content) > 1000 {
			t.Fatalf("%d bytes passed the limit", len(content))
		}
	})
}
