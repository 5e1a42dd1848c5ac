package wire

import (
	"bytes"
	"io"
	"maps"
	"strings"
	"testing"
)

func TestValuesSurviveAFrame(t *testing.T) {
	texts, longs := map[string]string{"": "é", "b": ""}, map[string]int64{"n": -1 << 62}
	tail := bytes.Repeat([]byte("0123456789"), 1<<20)
	var stream bytes.Buffer
	if err := Write(&stream, Block, Body{}.Int(-7).Bool(true).TextMap(texts).LongMap(longs), tail); err != nil {
		t.Fatal(err)
	}
	kind, body, err := Read(&stream, make([]byte, 3))
	f := Fields{Rest: body}
	if err != nil || kind != Block || f.Int() != -7 || !f.Bool() || !maps.Equal(f.TextMap(), texts) || !maps.Equal(takeMap(&f, f.Long), longs) ||
		f.Err != nil || !bytes.Equal(f.Rest, tail) {
		t.Fatalf("kind %c: %v, %v", kind, err, f.Err)
	}
	if _, _, err := Read(&stream, nil); err != io.EOF {
		t.Errorf("after the last frame: %v", err)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	if err := ReadGreeting(strings.NewReader(strings.Replace(Greeting, "1", "0", 1))); err == nil || !strings.Contains(err.Error(), "one version") {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("B\x00\x00\x00\x02ab"))
	f.Add([]byte("B\x00\x00\x00\x02"))
	f.Add([]byte("R\x3f\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		kind, body, err := Read(bytes.NewReader(stream), nil)
		if (err == io.EOF) != (len(stream) == 0) {
			t.Fatalf("%d bytes give %v", len(stream), err)
		}
		var again bytes.Buffer
		if err == nil && (Write(&again, kind, nil, body) != nil || !bytes.HasPrefix(stream, again.Bytes())) {
			t.Fatalf("read as %q", again.Bytes())
		}
	})
}
