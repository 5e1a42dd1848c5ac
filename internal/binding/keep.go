package binding

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/weir/weir/internal/short"
	"github.com/weir/weir/tuple"
)

// keeper copies strings to memory that is never reused. It is most of what a closure costs.
type keeper struct {
	// free is the unused end of the latest piece.
	free      []byte
	pieceSize int
	copied    int64
}

const (
	// Pieces grow to a size at which allocating them costs little beside filling them.
	leastPiece, mostPiece = 1 << 10, 512 << 10
	// Long strings that lie this close together, as the lines of a file do, are copied in one move.
	// That is much faster into cold memory. No other object fits in the gap between them.
	longString, widestGap = 32, 2
)

// keep puts a copy of each row that is not null in the string that starts its cell.
func (k *keeper) keep(from *tuple.Column, to cells) {
	all := from.Strings[:to.count]
	for row := k.keepShort(all, to, 0); row < len(all); row = k.keepShort(all, to, row) {
		if from.IsNull(row) {
			row++
			continue
		}
		if len(k.free) < len(all[row]) {
			k.newPiece(len(all[row]))
		}
		start, size, end := address(all[row]), len(all[row]), row+1
		for ; end < len(all) && min(len(all[end-1]), len(all[end])) >= longString && !from.IsNull(end); end++ {
			offset := address(all[end]) - start
			if offset-uintptr(size) > widestGap || int(offset)+len(all[end]) > len(k.free) {
				break
			}
			size = int(offset) + len(all[end])
		}
		kept := k.move(all[row], size)
		for ; row < end; row++ {
			*(*string)(to.at(row)) = kept[address(all[row])-start:][:len(all[row])]
		}
	}
}

// keepShort keeps strings from a row on, null or not, and returns the row of the first that takes more than one load.
func (k *keeper) keepShort(all []string, to cells, row int) int {
	all = all[:min(len(all), row+len(k.free)/short.Most)]
	start := unsafe.Pointer(unsafe.SliceData(k.free))
	used := 0
	for ; row < len(all) && short.CanLoad(all[row]); row++ {
		s, room := all[row], (*[short.Most]byte)(unsafe.Add(start, used))
		first, second := short.Load(s)
		binary.LittleEndian.PutUint64(room[:], first)
		binary.LittleEndian.PutUint64(room[8:], second)
		*(*string)(to.at(row)) = unsafe.String(&room[0], len(s))
		used += len(s)
	}
	k.free, k.copied = k.free[used:], k.copied+int64(used)
	return row
}

func address(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }

// move copies size bytes from the start of first. They may run on into a neighbouring object.
//
//go:nocheckptr
func (k *keeper) move(first string, size int) string {
	kept := k.free[:size]
	copy(kept, unsafe.String(unsafe.StringData(first), size))
	k.free, k.copied = k.free[size:], k.copied+int64(size)
	return tuple.View(kept)
}

// newPiece borrows a Builder's memory, as that is the one way to get some that has not been zeroed.
func (k *keeper) newPiece(least int) {
	k.pieceSize = min(max(2*k.pieceSize, leastPiece), mostPiece)
	var piece strings.Builder
	piece.Grow(max(least, k.pieceSize))
	piece.WriteByte(0)
	k.free = unsafe.Slice(unsafe.StringData(piece.String()), piece.Cap())
}
