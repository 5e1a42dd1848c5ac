package tap

import (
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

// partSize is where a folder's next part file begins.
const partSize = 1 << 30

// parts puts blocks into files in the order in which they come, so it writes to one file at a time.
type parts struct {
	shown  string
	format scheme.Format
	pack   packer // for headers and footers; nil if there is no compression
	create func(n int) (store.Writer, error)
	// name names a folder's nth file. It is nil where there is only one.
	name func(n int) string
	// finishing has the files that a slow store is still completing.
	finishing errgroup.Group

	mutex   sync.Mutex
	header  []byte
	current *part
	files   []*commit.File
	// records is how many bytes of blocks have been written.
	records int64
	// err stays once it is set, so that a file with a gap is never published.
	err error
}

type part struct {
	store.Writer
	folder string
	// size counts the bytes written, and length the same before they were packed.
	size, length int64
	blocks       []scheme.PlacedBlock
}

func (p *parts) write(blocks []block) error {
	if len(blocks) == 0 {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, b := range blocks {
		if p.current != nil && p.name != nil && (p.current.folder != b.folder || p.current.size >= partSize) {
			p.end()
		}
		if p.begin(b.folder); p.err != nil {
			break
		}
		if b.index != nil {
			p.current.blocks = append(p.current.blocks, scheme.PlacedBlock{Offset: p.current.length, Index: b.index})
		}
		p.put(b.data, b.length)
		p.records += int64(len(b.data))
	}
	return p.err
}

// begin starts a file, unless one is open.
func (p *parts) begin(folder string) {
	if p.current != nil || p.err != nil {
		return
	}
	n := len(p.files)
	w, err := p.create(n)
	if p.fail(err); err != nil {
		return
	}
	p.current, p.files = &part{Writer: w, folder: folder}, append(p.files, &commit.File{})
	if p.name != nil {
		p.files[n].Name = folder + p.name(n)
	}
	header := p.format.Header()
	if p.header == nil {
		p.header = p.packed(header)
	}
	p.put(p.header, len(header))
}

func (p *parts) packed(data []byte) []byte {
	if p.pack == nil || len(data) == 0 {
		return data
	}
	return p.pack(nil, data)
}

func (p *parts) put(data []byte, length int) {
	if len(data) > 0 && p.err == nil {
		_, err := p.current.Write(data)
		p.current.size, p.current.length = p.current.size+int64(len(data)), p.current.length+int64(length)
		p.fail(err)
	}
}

// end completes the open file.
func (p *parts) end() {
	footer, err := p.format.Footer(p.current.blocks)
	p.fail(err)
	p.put(p.packed(footer), len(footer))
	if p.pack != nil && p.current.size == 0 {
		p.put(p.pack(nil, nil), 0) // To other programs, a file of no bytes is no archive.
	}
	if p.err != nil {
		return
	}
	w, f := p.current.Writer, p.files[len(p.files)-1]
	p.current = nil
	p.finishing.Go(func() error {
		info, err := w.Finish()
		f.Size, f.Version = info.Size, info.Version
		return err
	})
}

func (p *parts) fail(err error) {
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("cannot write %s: %w", p.shown, err)
	}
}

// finish completes all files. If there are none and evenEmpty is set, it writes one of no records.
func (p *parts) finish(evenEmpty bool) ([]commit.File, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if evenEmpty && len(p.files) == 0 {
		p.begin("")
	}
	if p.current != nil {
		p.end()
	}
	p.fail(p.finishing.Wait())
	files := make([]commit.File, len(p.files))
	for i, f := range p.files {
		files[i] = *f
	}
	return files, p.err
}

// abandon frees the open file, and refuses any later block.
func (p *parts) abandon() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.current != nil {
		p.current.Abandon()
		p.current = nil
	}
	_ = p.finishing.Wait()
	p.fail(errEnded)
}
