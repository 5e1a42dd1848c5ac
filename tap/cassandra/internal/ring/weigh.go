package ring

import "slices"

// Estimate is what a node believes that a range holds.
type Estimate struct {
	Range
	Bytes float64
}

// Total returns the size of a whole table, from estimates for any part of it.
func (r Ring) Total(estimates []Estimate) float64 {
	var bytes, share float64
	for _, e := range estimates {
		bytes, share = bytes+e.Bytes, share+r.Partitioner.Share(e.Range)
	}
	if r.Partitioner == ByteOrdered || share <= 0 {
		return bytes
	}
	return bytes / share
}

// Weigh returns the ring's pieces with their sizes. Hashed keys lie evenly, which says more than the estimate for one
// small range does. Ordered keys lie where the estimates say, if there are any.
func (r Ring) Weigh(total float64, estimates []Estimate) []Piece {
	pieces := slices.Clone(r.Pieces)
	if r.Partitioner != ByteOrdered || r.Total(estimates) == 0 {
		for i := range pieces {
			pieces[i].Bytes = total * r.Partitioner.Share(pieces[i].Range)
		}
		return pieces
	}
	for _, e := range estimates {
		pieces[r.find(e.Start+"\x00")].Bytes += e.Bytes
	}
	return pieces
}

// Narrow is for a piece of ordered keys, which may crowd into a sliver of it, so that even cuts would all miss them.
// It returns the piece in up to three, of which one has all the weight, unless it has no keys.
// first gives the least key in a range, or "".
func Narrow(piece Piece, first func(Range) (Token, error)) ([]Piece, error) {
	low, err := first(piece.Range)
	if err != nil || low == "" {
		piece.Bytes = 0
		return []Piece{piece}, err
	}
	// The greatest key lies from high to the end of crowded.
	crowded, high := Range{low, piece.End}, low
	const mostProbes = 100
	for range mostProbes {
		middle, found := ByteOrdered.cut(Range{high, crowded.End}, 0.5)
		if !found || high != low && sharedPrefix(high, crowded.End) > sharedPrefix(low, high) {
			break
		}
		key, err := first(Range{middle, crowded.End})
		switch {
		case err != nil:
			return nil, err
		case key == "":
			crowded.End = middle
		default:
			high = key
		}
	}
	if high == low {
		return []Piece{piece}, nil
	}
	pieces := []Piece{{Range: Range{piece.Start, low}, Replicas: piece.Replicas}, {crowded, piece.Replicas, piece.Bytes}}
	if crowded.End != piece.End {
		pieces = append(pieces, Piece{Range: Range{crowded.End, piece.End}, Replicas: piece.Replicas})
	}
	return pieces, nil
}

func sharedPrefix(a, b Token) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
