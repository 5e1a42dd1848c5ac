package parquet

import (
	"slices"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// nestedBytes is about how much JSON is built at a time.
const nestedBytes = 1 << 20

var errLevels = wire.Damaged("the columns of a nested value disagree")

// cursor walks over a leaf's entries.
type cursor struct {
	*leafReader
	unread  int64 // entries of the chunk that are not yet in entries
	entries *values
	at, end int
}

// more makes the cursor point at an entry, if one is left.
func (c *cursor) more() (bool, error) {
	if c.at < c.end || c.unread <= 0 {
		return c.at < c.end, nil
	}
	n, err := c.ready()
	if err != nil {
		return false, err
	}
	c.at, c.end = 0, int(min(int64(n), c.unread, tuple.BatchSize))
	c.unread -= int64(c.end)
	c.entries, err = c.readEntries(c.end)
	return err == nil, err
}

// level returns the definition level of the next entry, which must continue the record at that repetition level.
func (c *cursor) level(repetition int32) (int32, error) {
	if found, err := c.more(); err != nil {
		return 0, err
	} else if !found || c.repetitions[c.at] != repetition {
		return 0, errLevels
	}
	return c.definitions[c.at], nil
}

// nestedReader assembles the values of a nested column from its leaves, as JSON.
type nestedReader struct {
	shape     *shape
	cursors   []cursor
	maxValue  int
	variants  variantWriter
	holdsJSON bool
	unbuilt   int64 // rows of the row group

	built, out values
	taken      int    // how many of the built rows have been read
	json       []byte // the value being built
	unmerged   []byte
	members    []string
}

func (r *nestedReader) reset(g *group, c *column, readers []*leafReader) {
	r.shape, r.maxValue, r.unbuilt, r.taken = c.shape, g.file.maxValue, g.NumRows, r.built.Len()
	r.cursors, r.variants.maxValue = r.cursors[:0], r.maxValue
	r.holdsJSON = slices.ContainsFunc(c.leaves, func(l *leaf) bool { return l.meaning.Type == tuple.JSON })
	for i, l := range c.leaves {
		r.cursors = append(r.cursors, cursor{leafReader: readers[i], unread: g.chunk(l).NumValues})
	}
}

func (r *nestedReader) ready() (int, error) {
	if left := r.built.Len() - r.taken; left > 0 {
		return left, nil
	}
	r.built.reset(tuple.JSON)
	r.built.Reset(0)
	r.taken = 0
	for row, size := 0, 0; row < tuple.BatchSize && size < nestedBytes && r.unbuilt > 0; row++ {
		r.built.SetLen(row + 1)
		r.json = r.json[:0]
		if err := r.append(r.shape, 0); err != nil {
			return 0, err
		}
		if r.holdsJSON { // Its own nesting adds to the schema's.
			if _, err := jsonscan.SkipValue(tuple.View(r.json), 0, 0); err != nil {
				return 0, err
			}
		}
		if string(r.json) == "null" {
			r.built.SetNull(row)
		}
		r.built.Strings[row] = r.built.arena.Copy(tuple.View(r.json))
		size += len(r.json)
		r.unbuilt--
	}
	if r.unbuilt == 0 && slices.ContainsFunc(r.cursors, func(c cursor) bool { return c.at < c.end || c.unread > 0 }) {
		return 0, errLevels
	}
	return r.built.Len(), nil
}

func (r *nestedReader) read(n int) (*values, error) {
	r.out.Column = r.built.Slice(r.taken, r.taken+n)
	clear(r.out.bad)
	for row := 0; row < n && len(r.built.bad) > 0; row++ {
		if bad, found := r.built.bad[r.taken+row]; found {
			r.out.reject(row, bad.text, bad.reason)
		}
	}
	r.taken += n
	return &r.out, nil
}

// append writes one occurrence of a shape, whose first entries have that repetition level.
func (r *nestedReader) append(s *shape, repetition int32) error {
	start := len(r.json)
	err := r.appendIfPresent(s, repetition)
	if len(r.json) == start {
		r.json = append(r.json, "null"...)
	}
	return err
}

// appendIfPresent is append, except that a missing part of a variant is written as nothing.
func (r *nestedReader) appendIfPresent(s *shape, repetition int32) error {
	first := &r.cursors[s.firstLeaf]
	level, err := first.level(repetition)
	switch {
	case err != nil:
	case level < s.defined && s.kind == variantShape && s.parts[0].name != variantMetadata:
		err = r.appendAbsent(s, "", level, repetition)
	case level < s.defined:
		err = r.appendAbsent(s, "null", level, repetition)
	case s.kind == leafShape:
		r.json = text.AppendJSON(r.json, &first.entries.Column, first.at)
		r.take(first)
	case s.kind == variantShape:
		err = r.appendVariant(s, repetition)
	case s.kind == structShape:
		err = r.appendStruct(s, repetition)
	case s.kind == listShape:
		err = r.appendCollection(s, "[]", level, repetition)
	default:
		err = r.appendCollection(s, "{}", level, repetition)
	}
	if err == nil && len(r.json) > r.maxValue {
		return wire.ErrValueTooLarge
	}
	return err
}

// take passes over a leaf's value. If that is bad, so is the row being built.
func (r *nestedReader) take(c *cursor) {
	if len(c.entries.bad) > 0 {
		if bad, found := c.entries.bad[c.at]; found {
			r.built.reject(r.built.Len()-1, bad.text, bad.withoutAdvice())
		}
	}
	c.at++
}

// appendAbsent writes a null or empty part, for which each of its leaves has one entry.
func (r *nestedReader) appendAbsent(s *shape, word string, level, repetition int32) error {
	r.json = append(r.json, word...)
	for i := s.firstLeaf; i < s.endLeaf; i++ {
		if own, err := r.cursors[i].level(repetition); err != nil {
			return err
		} else if own != level {
			return errLevels
		}
		r.cursors[i].at++
	}
	return nil
}

func (r *nestedReader) appendStruct(s *shape, repetition int32) error {
	r.json = append(r.json, '{')
	empty := len(r.json)
	for _, member := range s.parts {
		start := len(r.json)
		if start > empty {
			r.json = append(r.json, ',')
		}
		r.json = append(r.json, member.label...)
		labelled := len(r.json)
		if err := r.appendIfPresent(member, repetition); err != nil {
			return err
		}
		if len(r.json) == labelled {
			r.json = r.json[:start]
		}
	}
	r.json = append(r.json, '}')
	return nil
}

func (r *nestedReader) appendCollection(s *shape, brackets string, level, repetition int32) error {
	if level < s.filled {
		return r.appendAbsent(s, brackets, level, repetition)
	}
	first := &r.cursors[s.firstLeaf]
	for separator := brackets[0]; ; separator, repetition = ',', s.repetition {
		r.json = append(r.json, separator)
		if s.kind == mapShape {
			if err := r.appendKey(s.parts[0], repetition); err != nil {
				return err
			}
		}
		if err := r.append(s.parts[len(s.parts)-1], repetition); err != nil {
			return err
		}
		if found, err := first.more(); !found || first.repetitions[first.at] != s.repetition {
			r.json = append(r.json, brackets[1])
			return err
		}
	}
}

// appendKey writes a map's key, in quotes whatever its type.
func (r *nestedReader) appendKey(key *shape, repetition int32) error {
	start := len(r.json)
	if err := r.append(key, repetition); err != nil {
		return err
	}
	if end := len(r.json); r.json[start] != '"' {
		r.json = text.AppendQuoted(r.json, tuple.View(r.json[start:]))
		r.json = slices.Delete(r.json, start, end)
	}
	r.json = append(r.json, ':')
	return nil
}
