package rpc

import (
	"slices"
	"testing"

	"github.com/tsuna/gohbase/pb"
)

func frameOfOneCell() []byte {
	key := "\x00\x03row\x01fq\x00\x00\x00\x00\x00\x00\x00\x07\x04"
	cell := appendSized(nil, []byte("\x00\x00\x00\x11\x00\x00\x00\x05"+key+"value"))
	header := &pb.ResponseHeader{CellBlockMeta: &pb.CellBlockMeta{Length: new(uint32(len(cell)))}}
	return append(appendDelimited(appendDelimited(nil, header), &pb.ScanResponse{CellsPerResult: []uint32{1}}), cell...)
}

func rowsOf(frame []byte) ([][]Cell, error) {
	var response pb.ScanResponse
	block, err := Parse(frame, &response)
	if err != nil {
		return nil, err
	}
	return Rows(&response, block)
}

func TestAFrameIsReadWholeOrNotAtAll(t *testing.T) {
	frame := frameOfOneCell()
	rows, err := rowsOf(frame)
	if want := []Cell{{"row", "f", "q", "value", 7}}; err != nil || len(rows) != 1 || !slices.Equal(rows[0], want) {
		t.Errorf("got %v and %v, want %v", rows, err, want)
	}
	for length := range frame {
		if rows, err := rowsOf(frame[:length]); err == nil {
			t.Errorf("its first %d bytes gave %v", length, rows)
		}
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(frameOfOneCell())
	f.Fuzz(func(t *testing.T, frame []byte) {
		if rows, _ := rowsOf(frame); slices.ContainsFunc(rows, func(row []Cell) bool { return len(row) == 0 }) {
			t.Error("a row is empty")
		}
	})
}
