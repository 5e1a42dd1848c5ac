package commit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/weir/weir/tuple"
)

// Version is that of manifests and journals.
const Version = 1

// ErrDamaged reports a manifest or journal that weir cannot have written.
var ErrDamaged = errors.New("weir's record of the output is damaged")

// Manifest records what is in an output and what made it. It is the only list from which anything is deleted.
type Manifest struct {
	Version int `json:"version"`
	// Run is the last run that published here.
	Run       string   `json:"run"`
	Fields    []Field  `json:"fields"`
	Partition []string `json:"partition,omitempty"`
	// Extension stands for the format.
	Extension string `json:"extension"`
	// Blank is a file of no records, from which readers learn the fields of an output that has no files.
	Blank   []byte  `json:"blank,omitempty"`
	Batches []Batch `json:"batches"`
	// Ledger is set once an incremental source has been appended.
	Ledger *Ledger `json:"ledger,omitempty"`
}

// Field is a [tuple.Field] as it is stored.
type Field struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Batch is what is left of one run's work.
type Batch struct {
	Run   string `json:"run"`
	Stamp Stamp  `json:"stamp"`
	Files []File `json:"files,omitempty"`
	// Offset and Size place its records in a one-file output.
	Offset int64 `json:"offset,omitempty"`
	Size   int64 `json:"size,omitempty"`
	// Sources lists what each source gave to an append sink.
	Sources [][]Input `json:"sources,omitempty"`
	// Read has a hash of each input file's name, for a folder in another mode, in case that becomes append.
	Read []string `json:"read,omitempty"`
	// InLedger is true once the ledger has taken Sources over.
	InLedger bool `json:"inLedger,omitempty"`
	// Incremental is true for what one run or more have taken from incremental sources.
	Incremental bool `json:"incremental,omitempty"`
}

// Stamp holds hashes of all that decides a run's results. One that is empty stands for something unknown.
type Stamp struct {
	Logic  string   `json:"logic"`
	Params string   `json:"params"`
	Inputs []string `json:"inputs"`
	// Listed describes each source's files, to say how they have changed.
	Listed []Listed `json:"listed,omitempty"`
	// Recent has the content's hash for each input that was so new that another write might not change its time.
	Recent map[string]string `json:"recent,omitempty"`
}

// Listed sums up the files of a source.
type Listed struct {
	Count int `json:"count"`
	// Names is a hash of their names.
	Names string `json:"names"`
	// Ends has a hash of the first name and one of the last. Only a batch that has no Read may have it.
	Ends [2]string `json:"ends,omitzero"`
	// Newest is the latest of their times.
	Newest time.Time `json:"newest,omitzero"`
}

// File is a file that weir wrote.
type File struct {
	// Name is the path below a folder, or "" in a one-file output.
	Name    string `json:"name,omitempty"`
	Size    int64  `json:"size"`
	Version string `json:"version"`
	// Staged is its name in the work folder, if that is not the usual one. Only a journal has it.
	Staged string `json:"staged,omitempty"`
}

// Input is a file that was appended. One with no Path stands for all of a source that is not files.
type Input struct {
	Path    string `json:"path,omitempty"`
	Size    int64  `json:"size,omitempty"`
	Version string `json:"version,omitempty"`
	// Recent is true if the content might have changed since without changing Version.
	Recent bool `json:"recent,omitempty"`
	// Length and Hash are those of the unpacked content.
	Length int64  `json:"length,omitempty"`
	Hash   string `json:"hash"`
}

// Files yields the files of all batches. The manifest may be nil.
func (m *Manifest) Files() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		if m == nil {
			return
		}
		for _, batch := range m.Batches {
			for i := range batch.Files {
				if !yield(&batch.Files[i]) {
					return
				}
			}
		}
	}
}

// StoreFields converts fields for a manifest.
func StoreFields(fields tuple.Fields) []Field {
	stored := make([]Field, len(fields))
	for i, f := range fields {
		stored[i] = Field{Name: f.Name, Type: f.Type.String()}
	}
	return stored
}

// Written returns the fields that were written, the partition's too.
func (m *Manifest) Written() tuple.Fields { return LoadFields(m.Fields) }

// LoadFields converts the fields of a manifest.
func LoadFields(stored []Field) tuple.Fields {
	fields := make(tuple.Fields, len(stored))
	for i, f := range stored {
		fields[i].Name = f.Name
		fields[i].Type, _ = tuple.ParseType(f.Type) // validFields has seen to it.
	}
	return fields
}

func parseManifest(content []byte, folder bool) (*Manifest, error) {
	var m Manifest
	if err := decode(content, &m, &m.Version); err != nil {
		return nil, err
	}
	if !m.valid(folder) {
		return nil, ErrDamaged
	}
	return &m, nil
}

// decode looks at the version first, since a later one may give the other keys other types.
func decode(content []byte, into any, version *int) error {
	err := json.Unmarshal(content, into)
	switch {
	case *version > Version:
		return fmt.Errorf("a newer weir wrote this (format %d, where this one knows %d): upgrade weir", *version, Version)
	case err != nil || *version != Version:
		return ErrDamaged
	}
	return nil
}

var runForm = regexp.MustCompile(`^[0-9A-Za-z-]+$`)

func validFields(fields []Field) bool {
	for _, f := range fields {
		if _, err := tuple.ParseType(f.Type); err != nil {
			return false
		}
	}
	return true
}

func (m *Manifest) valid(folder bool) bool {
	for _, batch := range m.Batches {
		if batch.Offset < 0 || batch.Size < 0 {
			return false
		}
	}
	for f := range m.Files() {
		if !validName(f.Name, folder) || f.Staged != "" && !validName(f.Staged, true) {
			return false
		}
	}
	return m.Version == Version && runForm.MatchString(m.Run) && len(m.Batches) > 0 && validFields(m.Fields) && m.Ledger.valid()
}

// validName keeps every move and deletion inside the output.
func validName(name string, folder bool) bool {
	if !folder {
		return name == ""
	}
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `\:`)
}
