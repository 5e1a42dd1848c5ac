package jsonl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

// mostKeys keeps objects that are maps, with data for keys, from becoming millions of fields.
const mostKeys = 10_000

// key is what is known of one top-level key.
type key struct {
	name string
	// file and offset are where it is first seen in a good record, if seen is true.
	seen   bool
	file   int
	offset int64
	// excluded has the types that some value does not fit.
	excluded typeSet
}

func (k *key) compare(other *key) int {
	return cmp.Or(cmp.Compare(k.file, other.file), cmp.Compare(k.offset, other.offset))
}

// surveyor is one worker's state in the search for keys.
type surveyor struct {
	lineReader
	keys    []key // by slot
	tooMany bool
}

var errSampled = errors.New("the sample has been read")

// infer reads all of the files, or the sample, and declares every top-level key of their good records.
func (f *format) infer(ctx context.Context, probe scheme.Probe) ([]tuple.Declaration, error) {
	surveyors, err := f.findKeys(ctx, probe)
	if err != nil && !errors.Is(err, errSampled) {
		return nil, err
	}
	return declare(append(surveyors, earlierKeys(f.earlier)), probe.Files)
}

func (f *format) findKeys(ctx context.Context, probe scheme.Probe) ([]*surveyor, error) {
	var read atomic.Int64
	numbers := numberFiles(probe.Files)
	surveyors := make([]*surveyor, max(1, probe.Workers))
	idle := make(chan *surveyor, len(surveyors))
	for i := range surveyors {
		surveyors[i] = newSurveyor(f.settings)
		idle <- surveyors[i]
	}
	scan := f.settings.NewScan(0, func(in *textio.Input) (textio.ReadChunk, error) {
		return func(chunk *textio.Chunk, _ scheme.Receiver) error {
			if size := int64(len(chunk.Text)); f.sample > 0 && read.Add(size)-size >= f.sample {
				return errSampled
			}
			s := <-idle
			defer func() { idle <- s }()
			return s.survey(chunk, numbers[in.File.Name])
		}, in.DetectNewline()
	})
	return surveyors, readFiles(ctx, scan, probe.Files, len(surveyors))
}

func numberFiles(files []scheme.File) map[string]int {
	numbers := make(map[string]int, len(files))
	for i, file := range slices.Backward(files) {
		numbers[file.Name] = i
	}
	return numbers
}

// readFiles gives each worker a file of its own. The last few files get more, to use the workers that fall idle.
func readFiles(ctx context.Context, scan scheme.Scan, files []scheme.File, workers int) error {
	return textio.InParallel(ctx, len(files), workers, func(i int) error {
		splits, err := scan.Splits(ctx, files[i])
		if err != nil {
			return err
		}
		helpers := 1
		if len(files)-i <= workers {
			helpers = workers
		}
		stop, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		var group sync.WaitGroup
		for range helpers {
			group.Go(func() {
				if err := textio.ReadAll(stop, splits, nil); err != nil {
					cancel(err)
				}
			})
		}
		group.Wait()
		return cmp.Or(context.Cause(stop), splits.Close())
	})
}

func newSurveyor(settings textio.Settings) *surveyor {
	s := &surveyor{lineReader: lineReader{scanner: newScanner(), settings: settings}}
	s.keys, s.found = make([]key, s.slots), make([]span, s.slots)
	s.discover = func(name string) *node {
		if s.tooMany = len(s.keys) > mostKeys; s.tooMany {
			return nil
		}
		s.want([]string{name})
		s.keys, s.found = append(s.keys, key{name: name}), append(s.found, span{})
		return s.root.children[name]
	}
	return s
}

func (s *surveyor) survey(chunk *textio.Chunk, file int) error {
	starts := s.begin(chunk)
	for i, next := range starts[1:] {
		clear(s.found)
		reason, fatal := s.readLine(starts[i], next)
		if s.tooMany {
			return tooManyKeys(chunk.Place(0).File)
		}
		if fatal != nil {
			return fatal
		}
		if reason != nil {
			continue
		}
		here, earliest := key{file: file, offset: chunk.Offset + int64(starts[i])}, false
		for slot := noSlot + 1; slot < len(s.found); slot++ {
			if at := s.found[slot]; at.end != 0 {
				k := &s.keys[slot]
				if k.excluded != asAny {
					k.excluded |= misfits(chunk.Text[at.start:at.end], k.excluded)
				}
				earliest = earliest || !k.seen || here.file < k.file || here.file == k.file && here.offset < k.offset
			}
		}
		if earliest {
			s.notePlaces(chunk.Text[starts[i]:next-1], here)
		}
	}
	return nil
}

// notePlaces goes through the keys of a good record, in case it is the first to have one of them.
func (s *surveyor) notePlaces(line string, lineStart key) {
	for at := jsonscan.SkipSpace(line, 0); line[at] != '}'; {
		quoted, value, _ := jsonscan.SkipKey(line, jsonscan.SkipSpace(line, at+1))
		s.key = jsonscan.AppendUnquoted(s.key[:0], quoted)
		k, here := &s.keys[s.root.children[string(s.key)].slot], lineStart
		if here.offset += int64(at); !k.seen || here.compare(k) < 0 {
			k.seen, k.file, k.offset = true, here.file, here.offset
		}
		end, _ := jsonscan.SkipValue(line, value, 0)
		at = jsonscan.SkipSpace(line, end)
	}
}

// declare merges what the workers found.
func declare(surveyors []*surveyor, files []scheme.File) ([]tuple.Declaration, error) {
	merged := map[string]*key{}
	for _, s := range surveyors {
		for _, k := range s.keys {
			if !k.seen {
				continue
			}
			if other := merged[k.name]; other != nil {
				if k.excluded |= other.excluded; other.compare(&k) < 0 {
					k.file, k.offset = other.file, other.offset
				}
			}
			merged[k.name] = &k
		}
	}
	keys := slices.SortedFunc(maps.Values(merged), (*key).compare)
	if len(keys) > mostKeys {
		return nil, tooManyKeys(files[keys[mostKeys].file].Name)
	}
	declared := make([]tuple.Declaration, len(keys))
	for i, k := range keys {
		declared[i] = tuple.Declare(k.name, k.excluded.narrowest())
	}
	return declared, nil
}

func tooManyKeys(file string) error {
	return fmt.Errorf("%s: the records have more than %d different keys: list those to read in fields", file, mostKeys)
}
