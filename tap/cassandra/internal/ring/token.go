// Package ring works out which nodes of a Cassandra cluster hold what, and cuts a table into splits along those seams.
package ring

import (
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// Token is a place on the ring, spelt so that tokens compare as strings do. The empty one is the partitioner's minimum,
// where the ring closes, and which no key has.
type Token string

// Partitioner is how a cluster turns keys into tokens.
type Partitioner string

// The partitioners that Cassandra ships.
const (
	Murmur3     Partitioner = "Murmur3Partitioner"
	Random      Partitioner = "RandomPartitioner"
	ByteOrdered Partitioner = "ByteOrderedPartitioner"
)

const signBit = 1 << 63

// PartitionerOf takes the class name that a node reports.
func PartitionerOf(class string) (Partitioner, error) {
	switch p := Partitioner(class[strings.LastIndexByte(class, '.')+1:]); p {
	case Murmur3, Random, ByteOrdered:
		return p, nil
	}
	return "", fmt.Errorf("the cluster's partitioner is %q, and only %s, %s and %s are known", class, Murmur3, Random, ByteOrdered)
}

// Parse reads a token as the system tables print it.
func (p Partitioner) Parse(text string) (Token, error) {
	switch p {
	case Murmur3:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return murmurToken(uint64(n)), nil
		}
	case Random:
		if text == "-1" {
			return "", nil
		}
		if n, isNumber := new(big.Int).SetString(text, 10); isNumber && n.Sign() >= 0 && n.Cmp(randomTop()) <= 0 {
			return randomToken(n), nil
		}
	case ByteOrdered:
		if key, err := hex.DecodeString(text); err == nil {
			return Token(key), nil
		}
	}
	return "", fmt.Errorf("%q is not a token of %s", text, p)
}

func murmurToken(n uint64) Token {
	if n == signBit {
		return ""
	}
	return Token(binary.BigEndian.AppendUint64(nil, n^signBit))
}

func randomToken(n *big.Int) Token { return Token(n.FillBytes(make([]byte, md5.Size))) }

func randomTop() *big.Int { return new(big.Int).Lsh(big.NewInt(1), 127) }

// Hash returns the token of a partition key, as the protocol spells that.
func (p Partitioner) Hash(key []byte) Token {
	switch p {
	case Murmur3:
		hash := murmur3(key)
		if hash == signBit {
			hash--
		}
		return murmurToken(hash)
	case Random:
		sum := md5.Sum(key)
		n := new(big.Int).SetBytes(sum[:])
		if sum[0] >= 0x80 {
			n.Sub(new(big.Int).Lsh(randomTop(), 1), n)
		}
		return randomToken(n)
	}
	return Token(key)
}

// Value returns a token that is not the minimum as CQL's token function gives it: a bigint, a varint or a blob.
func (p Partitioner) Value(t Token) []byte {
	value := []byte(t)
	switch p {
	case Murmur3:
		value[0] ^= 0x80
	case Random:
		value = append([]byte{0}, value...)
		for len(value) > 1 && value[0] == 0 && value[1] < 0x80 {
			value = value[1:]
		}
	}
	return value
}

// FromValue undoes Value. It is the minimum for a value that is no token.
func (p Partitioner) FromValue(value []byte) Token {
	switch n := new(big.Int).SetBytes(value); {
	case p == ByteOrdered:
		return Token(value)
	case p == Murmur3 && len(value) == 8:
		return murmurToken(n.Uint64())
	case p == Random && n.Cmp(randomTop()) <= 0:
		return randomToken(n)
	}
	return ""
}

// Range is the tokens above Start, up to and including End. It never wraps, as CQL answers a range that does with no rows
// and no error. An empty Start or End is no bound at all.
type Range struct{ Start, End Token }

// Contains reports whether a token is in the range.
func (r Range) Contains(t Token) bool { return t > r.Start && (r.End == "" || t <= r.End) }

// Share returns about how much of the ring a range is.
func (p Partitioner) Share(r Range) float64 {
	position := func(t Token) float64 {
		var first [8]byte
		copy(first[:], t)
		if p == Random {
			return float64(binary.BigEndian.Uint64(first[:])) / (1 << 63)
		}
		return float64(binary.BigEndian.Uint64(first[:])) / (1 << 64)
	}
	if r.End == "" {
		return 1 - position(r.Start)
	}
	return position(r.End) - position(r.Start)
}

// cut returns the token that lies so far through a range, unless that would leave nothing on one side.
func (p Partitioner) cut(r Range, fraction float64) (at Token, found bool) {
	width := max(len(r.Start), len(r.End)) + 3
	switch p {
	case Murmur3:
		width = 8
	case Random:
		width = md5.Size
	}
	number := func(t Token) *big.Int { return new(big.Int).SetBytes(append([]byte(t), make([]byte, width-len(t))...)) }
	low, span := number(r.Start), number(r.End)
	if r.End == "" && p == Random {
		span = randomTop()
	} else if r.End == "" {
		span = number(Token(strings.Repeat("\xff", width)))
	}
	span.Sub(span, low).Mul(span, big.NewInt(int64(min(fraction, 1)*(1<<52)))).Rsh(span, 52)
	if span.Sign() <= 0 {
		return "", false
	}
	at = Token(low.Add(low, span).FillBytes(make([]byte, width)))
	if p == ByteOrdered {
		// Cuts of cuts would otherwise grow without end.
		at = shortened(at, r.Start)
	}
	return at, at != r.End && r.Contains(at)
}

// shortened keeps two bytes after the first in which a token differs from a lower one.
func shortened(t, lower Token) Token {
	same := 0
	for same < len(t) && (same < len(lower) && t[same] == lower[same] || same >= len(lower) && t[same] == 0) {
		same++
	}
	return t[:min(same+3, len(t))]
}
