package report

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/mattn/go-runewidth"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/glance"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
)

const (
	// A trap gives so many examples, from so many of its first records, and few that are alike.
	examples, lookedAt, mostAlike = 10, 10_000, 2
	mostOfText                    = 500
)

// particulars are the values and positions in an error.
var particulars = regexp.MustCompile(`: "(\\.|[^"\\])*"|'.'|\d+`)

type badRecord struct{ Pipe, Place, Error, Record string }

func brief(text string) string { return runewidth.Truncate(label.Printable(text), mostOfText, "…") }

// unquoted gives a source's raw text as it was read, and leaves any other JSON as it is.
func unquoted(record string) string {
	text := record
	_ = json.Unmarshal([]byte(record), &text)
	return text
}

// badRecords returns the one that failed a flow, or else examples from each of its traps.
func badRecords(ctx context.Context, stats weir.Stats) (found []badRecord) {
	bad, isBad := errors.AsType[*weir.BadRecordError](stats.Err)
	if limit, isOver := errors.AsType[*weir.TrapLimitError](stats.Err); isOver {
		bad, isBad = limit.Example, true
	}
	if isBad {
		return []badRecord{{bad.Pipe, bad.Place.String(), brief(bad.Err.Error()), brief(unquoted(bad.Record))}}
	}
	read := map[string]bool{"-": true}
	for _, trap := range stats.Traps {
		if stats.Status == weir.Done && !read[trap.Tap] {
			read[trap.Tap], found = true, append(found, examplesIn(ctx, trap.Tap)...)
		}
	}
	return found
}

// examplesIn finds nothing in a trap that is no file of JSON Lines.
func examplesIn(ctx context.Context, path string) (found []badRecord) {
	sample, err := glance.Source{Path: path, Options: map[string]string{"format": "jsonl"}}.Read(ctx, lookedAt)
	if err != nil {
		return nil
	}
	alike := map[string]int{}
	for row := range sample.Rows {
		if len(found) == examples {
			break
		}
		kind := sample.Value(row, "pipe") + particulars.ReplaceAllString(sample.Value(row, "error"), "")
		if alike[kind]++; alike[kind] > mostAlike {
			continue
		}
		value := func(field string) string { return brief(sample.Value(row, field)) }
		bad := badRecord{Pipe: value("pipe"), Error: value("error"), Record: value("record")}
		if slices.Contains(sample.Fields, tuple.Field{Name: "record", Type: tuple.JSON}) {
			bad.Record = brief(unquoted(sample.Value(row, "record")))
		}
		if value("file") != "" {
			bad.Place = value("file") + ":" + value("line")
		}
		found = append(found, bad)
	}
	return found
}
