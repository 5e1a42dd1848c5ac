// Package spill keeps blocks of rows: in memory while the budget allows, and then in temporary files.
package spill

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/tuple"
)

// Space is where one run keeps its blocks.
type Space struct {
	Budget *memory.Budget
	// Temp is the folder for files, or "" for the system's.
	Temp string
	// Spilled counts the bytes that went to files.
	Spilled atomic.Int64
	sweep   sync.Once
}

// Block is some whole rows in a Store.
type Block struct {
	segment    *segment
	offset     int64
	Size, Rows uint32
}

// segment is a slab of memory or a file.
type segment struct {
	slab []byte
	file *os.File
}

// InMemory reports whether what Load returns lasts as long as the store does.
func (b Block) InMemory() bool { return b.segment.file == nil }

// Load returns the block's rows, which must not be changed. It reads a spilled block into the buffer.
func (b Block) Load(buffer *[]byte) ([]byte, error) {
	if b.InMemory() {
		return b.segment.slab[b.offset:][:b.Size], nil
	}
	*buffer = tuple.Resize((*buffer)[:0], int(b.Size))
	if _, err := b.segment.file.ReadAt(*buffer, b.offset); err != nil {
		return nil, fmt.Errorf("reading a spill file: %w", err)
	}
	return *buffer, nil
}

const (
	leastSlab, mostSlab = 16 << 10, 16 << 20
	writeSize           = 256 << 10
)

// Store takes one goroutine's blocks. Once it has been flushed, any goroutine may load them.
type Store struct {
	space    *Space
	slabs    []*segment
	used     int // of the last slab
	reserved int64
	file     *segment
	written  int64
	pending  []byte
}

// NewStore returns an empty store.
func (s *Space) NewStore() *Store { return &Store{space: s} }

// Put stores a copy of some rows.
func (s *Store) Put(data []byte, rows int) (Block, error) {
	block := Block{Size: uint32(len(data)), Rows: uint32(rows)}
	if s.hasRoom(len(data)) {
		block.segment, block.offset = s.slabs[len(s.slabs)-1], int64(s.used)
		s.used += copy(block.segment.slab[s.used:], data)
		return block, nil
	}
	if s.file == nil {
		file, err := s.space.create()
		if err != nil {
			return Block{}, s.space.failure(err)
		}
		s.file = &segment{file: file}
	}
	block.segment, block.offset = s.file, s.written+int64(len(s.pending))
	if s.pending = append(s.pending, data...); len(s.pending) >= writeSize {
		return block, s.Flush()
	}
	return block, nil
}

func (s *Store) hasRoom(size int) bool {
	if len(s.slabs) > 0 && len(s.slabs[len(s.slabs)-1].slab)-s.used >= size {
		return true
	}
	slab := max(int64(size), min(max(s.reserved, leastSlab), mostSlab))
	if !s.space.Budget.Reserve(slab) {
		return false
	}
	s.slabs, s.used, s.reserved = append(s.slabs, &segment{slab: memory.Make[byte](int(slab))}), 0, s.reserved+slab
	return true
}

// Flush makes all blocks ready to be loaded.
func (s *Store) Flush() error {
	if len(s.pending) == 0 {
		return nil
	}
	if _, err := s.file.file.Write(s.pending); err != nil {
		return s.space.failure(err)
	}
	s.space.Spilled.Add(int64(len(s.pending)))
	s.written, s.pending = s.written+int64(len(s.pending)), s.pending[:0]
	return nil
}

// Release frees all blocks, and leaves the store empty.
func (s *Store) Release() {
	for _, segment := range s.slabs {
		memory.Free(segment.slab)
	}
	s.space.Budget.Release(s.reserved)
	if s.file != nil {
		s.file.file.Close()
	}
	*s = Store{space: s.space}
}

func (s *Space) failure(err error) error {
	return fmt.Errorf("spilling to disk: %w (choose a temporary folder with more room, or allow more memory)", err)
}

// Stores are the stores of one operator's workers.
type Stores struct {
	Space *Space
	mu    sync.Mutex
	all   []*Store
}

// New returns a store for one goroutine.
func (s *Stores) New() *Store {
	store := s.Space.NewStore()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = append(s.all, store)
	return store
}

// Release frees all of their blocks.
func (s *Stores) Release() {
	for _, store := range s.all {
		store.Release()
	}
	s.all = nil
}
