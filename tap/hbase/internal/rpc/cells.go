package rpc

import (
	"encoding/binary"

	"github.com/tsuna/gohbase/pb"

	"github.com/weir/weir/tuple"
)

// Cell is one version of one column of a row.
type Cell struct {
	Row, Family, Qualifier, Value string
	// Millis is its timestamp.
	Millis int64
}

// Rows reads the cells that came with a scan's response. They point into block. No row is empty.
func Rows(response *pb.ScanResponse, block []byte) ([][]Cell, error) {
	// A cell starts with its own length, its key's and its value's. Its key ends with a timestamp and a type.
	const lengths, keyEnd, smallest = 12, 9, 24
	cells := make([]Cell, 0, min(len(block)/smallest, 4*len(response.CellsPerResult)))
	for len(block) > 0 {
		if len(block) < smallest {
			return nil, errDamaged
		}
		number := func(at int) int64 { return int64(binary.BigEndian.Uint32(block[at:])) }
		end, keyLength, valueLength := 4+number(0), number(4), number(8)
		if end > int64(len(block)) || lengths+keyLength+valueLength > end || keyLength < smallest-lengths {
			return nil, errDamaged
		}
		key, value := block[lengths:][:keyLength], block[lengths+keyLength:][:valueLength]
		names, rowLength := tuple.View(key[2:len(key)-keyEnd]), int(binary.BigEndian.Uint16(key))
		if rowLength >= len(names) || rowLength+1+int(names[rowLength]) > len(names) {
			return nil, errDamaged
		}
		column, familyLength := names[rowLength+1:], int(names[rowLength])
		cells, block = append(cells, Cell{
			Row: names[:rowLength], Family: column[:familyLength], Qualifier: column[familyLength:], Value: tuple.View(value),
			Millis: int64(binary.BigEndian.Uint64(key[len(key)-keyEnd:])),
		}), block[end:]
	}
	rows := make([][]Cell, 0, len(response.CellsPerResult))
	for _, count := range response.CellsPerResult {
		if int64(count) > int64(len(cells)) {
			return nil, errDamaged
		} else if count > 0 {
			rows, cells = append(rows, cells[:count]), cells[count:]
		}
	}
	if len(cells) > 0 || len(response.Results) > 0 {
		return nil, errDamaged
	}
	return rows, nil
}
