package textio

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/weir/weir/scheme"
)

// Cut implements scheme.Follower, for a format whose header consumes all that comes before a file's records.
func (s Settings) Cut(ctx context.Context, file scheme.File, from scheme.Position, final bool, header func(*Input) error) (scheme.Cut, error) {
	in, err := s.open(ctx, file, max(chunkSize, int(file.ReadSize)))
	if err != nil {
		return scheme.Cut{}, err
	}
	var cut scheme.Cut
	if err = header(in); err == nil {
		cut, err = in.cut(ctx, from, final)
	}
	return cut, cmp.Or(err, in.Close())
}

func (in *Input) position() scheme.Position {
	return scheme.Position{Offset: in.offset, Line: in.line, Unended: in.unended}
}

func (in *Input) cut(ctx context.Context, from scheme.Position, final bool) (scheme.Cut, error) {
	if in.unended && !final { // Not even the header is whole.
		return scheme.Cut{Unfinished: true, Decoded: in.decoded}, nil
	}
	if err := in.skipTo(ctx, from); err != nil {
		return scheme.Cut{}, err
	}
	cut := scheme.Cut{Start: in.position(), Decoded: in.decoded}
	for {
		text, all, err := in.Peek(in.grown(len(in.ahead) + 1))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return cut, err
		}
		whole := len(text)
		if !all || !final {
			whole = in.complete(text[:strings.LastIndexByte(text, in.Newline)+1], false)
		}
		if whole > 0 {
			in.line, in.unended = in.line+in.countLines(text[:whole]), text[whole-1] != in.Newline
			in.discard(whole)
		}
		if len(in.ahead) > in.maxRecord+1 {
			return cut, in.tooLong(in.line)
		}
		if all {
			cut.End, cut.Unfinished = in.position(), len(in.ahead) > 0
			return cut, nil
		}
	}
}

// endAtRange makes the text end where the file's Range does.
func (in *Input) endAtRange() {
	if in.File.Range == nil {
		return
	}
	end := max(in.File.Range.To, in.offset)
	unread := end - in.offset - int64(len(in.ahead))
	if unread <= 0 {
		in.ahead, in.ended = in.ahead[:end-in.offset], true
	}
	if in.seekable != nil {
		in.File.Size = min(in.File.Size, end)
	} else {
		in.stream = io.LimitReader(in.stream, unread)
	}
}

// startAtRange passes over the records before the file's Range. The header has been consumed.
func (in *Input) startAtRange(ctx context.Context) error {
	if in.File.Range == nil {
		return nil
	}
	return in.skipTo(ctx, in.File.Range.From)
}

// skipTo consumes the text up to a position, or all of it if it is shorter.
func (in *Input) skipTo(ctx context.Context, to scheme.Position) error {
	if to.Offset <= in.offset {
		return nil
	}
	if in.seekable != nil && to.Offset > in.offset+int64(len(in.ahead)) {
		in.ahead, in.offset = in.ahead[:0], min(to.Offset, in.File.Size)
		in.ended = in.offset == in.File.Size
	}
	for in.offset < to.Offset {
		text, _, err := in.Peek(1)
		if err = cmp.Or(err, ctx.Err()); err != nil || text == "" {
			return err
		}
		in.discard(int(min(int64(len(text)), to.Offset-in.offset)))
	}
	if in.line, in.unended = to.Line, to.Unended; !in.unended {
		return nil
	}
	text, _, err := in.Peek(len("\r\n"))
	for _, end := range [...]string{string(in.Newline), "\r\n"} {
		if strings.HasPrefix(text, end) {
			in.discard(len(end))
			in.line, in.unended = in.line+1, false
			break
		}
	}
	return err
}
