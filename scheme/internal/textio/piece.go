package textio

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// narrow makes an input that stands after its header give only the records that start in a piece.
func (in *Input) narrow(r scheme.Piece) error {
	if in.seekable == nil {
		// Text that must be decoded cannot be entered in the middle, so the first piece has all of it.
		if r.Start > 0 {
			in.ahead, in.ended = in.ahead[:0], true
		}
		return nil
	}
	start, passed, err := in.recordFrom(r.Start, r.StartsInside)
	if err != nil {
		return err
	}
	end, _, err := in.recordFrom(r.End, r.EndsInside)
	if first := in.offset; start > first {
		if in.ahead, in.offset = in.ahead[:0], start; r.Surveyed {
			in.line += r.Lines + passed
		} else {
			in.unseen = sync.OnceValues(func() (int64, error) { return in.countBetween(first, start) })
		}
	}
	in.end = max(start, end)
	return err
}

// recordFrom finds the first record that starts at or after an offset, and counts the lines that start before it from
// there. If the record that it has to pass is too long, it gives up at a place beyond the limit, so that the piece
// which has that record's start reports it.
func (in *Input) recordFrom(at int64, inside bool) (start, passed int64, err error) {
	if at <= in.offset || at >= in.File.Size {
		return min(max(at, in.offset), in.File.Size), 0, nil
	}
	at--
	for size := int64(NewlineSample); ; size *= 4 {
		window := make([]byte, min(size, in.File.Size-at))
		if err := in.readAt(window, at); err != nil {
			return 0, 0, err
		}
		if n, lines := in.afterRecord(tuple.View(window), inside); n > 0 {
			return at + int64(n), lines, nil
		}
		if end := at + int64(len(window)); end == in.File.Size || len(window) > in.maxRecord+2 {
			return end, 0, nil
		}
	}
}

// afterRecord returns where the line that text starts in ends or, if a record goes on after it, where that does.
// It returns 0 if text ends first.
func (in *Input) afterRecord(text string, inside bool) (end int, lines int64) {
	end = strings.IndexByte(text, in.Newline) + 1
	for end > 0 && inside {
		length := strings.IndexByte(text[end:], in.Newline) + 1
		if length == 0 {
			return 0, 0
		}
		inside = in.complete(text[end:end+length], true) == 0
		end, lines = end+length, lines+1
	}
	return end, lines
}

func (in *Input) countBetween(from, to int64) (lines int64, err error) {
	buffer := make([]byte, min(max(chunkSize, in.File.ReadSize), to-from))
	for ; from < to && err == nil; from += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), to-from)]
		err = in.readAt(buffer, from)
		lines += in.countLines(tuple.View(buffer))
	}
	return lines, err
}

// placeOf numbers a line within the whole file. Only a bad record asks, so only then are the lines before a piece
// counted. If that fails, the place has no line.
func (in *Input) placeOf(line int64) tuple.Place {
	if in.unseen == nil {
		return tuple.Place{File: in.File.Name, Line: line}
	}
	before, err := in.unseen()
	if err != nil {
		return tuple.Place{File: in.File.Name}
	}
	return tuple.Place{File: in.File.Name, Line: before + line}
}

// SurveyPiece implements [scheme.Lined]. readHeader consumes whatever comes before the records.
func (s Settings) SurveyPiece(ctx context.Context, file scheme.File, readHeader func(*Input) error) (scheme.Findings, error) {
	found := scheme.Findings{StaysOpen: true}
	splits, err := s.NewScan(0, func(in *Input) (ReadChunk, error) {
		err := readHeader(in)
		complete := in.Complete
		in.Complete = nil
		if in.seekable == nil {
			in.ahead, in.ended = in.ahead[:0], true
		}
		return func(chunk *Chunk, _ scheme.Receiver) error {
			found.Lines += in.countLines(chunk.Text)
			if complete == nil {
				return nil
			}
			agree := found.Opens == found.StaysOpen
			if found.Opens = complete(chunk.Text, found.Opens) < len(chunk.Text); agree {
				found.StaysOpen = found.Opens
			} else {
				found.StaysOpen = complete(chunk.Text, found.StaysOpen) < len(chunk.Text)
			}
			return nil
		}, err
	}).Splits(ctx, file)
	if err != nil {
		return found, err
	}
	err = ReadAll(ctx, splits, nil)
	return found, cmp.Or(err, splits.Close())
}
