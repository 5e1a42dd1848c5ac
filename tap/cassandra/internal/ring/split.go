package ring

import (
	"cmp"
	"math"
	"slices"
)

// mostSplits bounds what a tiny size, or a wild estimate, can ask for.
const mostSplits = 1 << 18

// Split is a share of a table that one node holds in full.
type Split struct {
	Pieces []Piece
	// Holders are the nodes that are replicas of every piece. The first is the one to read from.
	Holders []int
	Bytes   float64
}

// Splits deals some pieces out to their replicas, evenly, and cuts each node's share into equal splits of at most
// about that many bytes. Splits that follow one another are on different nodes.
func (p Partitioner) Splits(pieces []Piece, size float64) []Split {
	var total float64
	var nodes int
	for _, piece := range pieces {
		total, nodes = total+piece.Bytes, max(nodes, slices.Max(piece.Replicas)+1)
	}
	size = max(size, total/mostSplits)
	shares, loads := make([][]Piece, nodes), make([]float64, nodes)
	for _, piece := range pieces {
		node := slices.MinFunc(piece.Replicas, func(a, b int) int {
			return cmp.Or(cmp.Compare(loads[a], loads[b]), len(shares[a])-len(shares[b]))
		})
		shares[node], loads[node] = append(shares[node], piece), loads[node]+piece.Bytes
	}
	var rounds [][]Split
	for node, share := range shares {
		for i, split := range p.fill(node, share, loads[node], max(int(math.Ceil(loads[node]/size)), 1)) {
			if i == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[i] = append(rounds[i], split)
		}
	}
	return slices.Concat(rounds...)
}

// fill makes at most count splits of one node's share.
func (p Partitioner) fill(node int, share []Piece, load float64, count int) (splits []Split) {
	current := Split{}
	finish := func() {
		if len(current.Pieces) > 0 {
			splits, load = append(splits, current), load-current.Bytes
			current = Split{}
		}
	}
	for _, piece := range share {
		for len(splits) < count-1 {
			room := load/float64(count-len(splits)) - current.Bytes
			if piece.Bytes <= room {
				break
			}
			at, found := p.cut(piece.Range, room/piece.Bytes)
			if !found && len(current.Pieces) == 0 {
				break
			}
			if found {
				current.add(node, Piece{Range{piece.Start, at}, piece.Replicas, room})
				piece.Start, piece.Bytes = at, piece.Bytes-room
			}
			finish()
		}
		current.add(node, piece)
	}
	finish()
	return splits
}

func (s *Split) add(node int, piece Piece) {
	s.Bytes += piece.Bytes
	if len(s.Pieces) == 0 {
		at := slices.Index(piece.Replicas, node)
		s.Holders = slices.Concat(piece.Replicas[at:], piece.Replicas[:at])
	} else if last := &s.Pieces[len(s.Pieces)-1]; last.End == piece.Start && slices.Equal(last.Replicas, piece.Replicas) {
		last.End, last.Bytes = piece.End, last.Bytes+piece.Bytes
		return
	}
	s.Pieces = append(s.Pieces, piece)
	s.Holders = slices.DeleteFunc(s.Holders, func(holder int) bool { return !slices.Contains(piece.Replicas, holder) })
}
