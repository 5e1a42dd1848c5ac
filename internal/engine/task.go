package engine

import (
	"io"
	"maps"
	"sync"

	"github.com/weir/weir/internal/engine/wire"
)

// Task is one attempt at a task, as its worker sees it.
type Task struct {
	// Index counts the stage's partitions first, and then its splits.
	Stage, Index int
	// Attempt is unique in the job, and made of letters, digits, '_' and '-'.
	Attempt string
	// Memory is the most that the whole process may use, in bytes.
	Memory int64
	Cores  int
	// Temp is a local folder of its own, which is deleted after it.
	Temp    string
	Payload []byte
	// Split is the data of its split. It is empty for a partition.
	Split []byte

	in    io.Reader
	ended bool

	writing sync.Mutex
	out     io.Writer

	status   sync.Mutex
	done     float64
	counters map[string]int64
}

// Block is some bytes that a task of an earlier stage wrote.
type Block struct {
	// Producer is that task's Index.
	Edge, Producer int
	Data           []byte
}

// Read returns the next block, or io.EOF. Blocks come by edge, then by producer, then as they were written.
// Data lies in buffer if that has 8 bytes to spare. Calls must not overlap. A task may leave blocks unread.
func (t *Task) Read(buffer []byte) (Block, error) {
	if t.ended {
		return Block{}, io.EOF
	}
	kind, body, err := wire.Read(t.in, buffer)
	switch {
	case err == io.EOF:
		return Block{}, io.ErrUnexpectedEOF
	case err != nil:
		return Block{}, err
	case kind == wire.End:
		t.ended = true
		return Block{}, io.EOF
	case kind != wire.Block:
		return Block{}, wire.ErrDamaged
	}
	fields := wire.Fields{Rest: body}
	block := Block{Edge: fields.Int(), Producer: fields.Int()}
	block.Data = fields.Rest
	return block, fields.Err
}

// Write sends a block, best of about 1 MB, along an edge that leaves the task's stage. A broadcast ignores partition.
// It does not keep data. Calls may overlap.
func (t *Task) Write(edge, partition int, data []byte) error {
	return t.send(wire.Block, wire.Body{}.Int(edge).Int(partition), data)
}

// Status sets what the next heartbeat tells the cluster: the part that is done, from 0 to 1, and the counters' totals.
func (t *Task) Status(done float64, counters map[string]int64) {
	t.status.Lock()
	defer t.status.Unlock()
	t.done, t.counters = min(max(done, 0), 1), maps.Clone(counters)
}

func (t *Task) heartbeat() error {
	t.status.Lock()
	body := wire.Body{}.Int(int(t.done * 1e6)).LongMap(t.counters)
	t.status.Unlock()
	return t.send(wire.Heartbeat, body, nil)
}

func (t *Task) send(kind wire.Kind, head wire.Body, tail []byte) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	return wire.Write(t.out, kind, head, tail)
}
