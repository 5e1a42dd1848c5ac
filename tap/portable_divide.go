package tap

import (
	"context"
	"math"
	"slices"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/store"
)

const (
	// packedRatio is about how many times longer an archive takes to read than its size suggests.
	packedRatio = 4
	// storedBlock is HDFS's usual block, at whose ends large pieces are cut so that one machine has all of each.
	storedBlock = 128 << 20
	// mostUnsurveyed is how many pieces of a file can each count the lines before them for less than a survey costs.
	mostUnsurveyed = 4
	// learningPart is the most that one task reads in search of the fields.
	learningPart = 256 << 20
)

// weightOf is what reading a file costs, in bytes of a plain one. Opening it costs a part of a request.
func (in *fileInput) weightOf(i int) int64 {
	start, end := in.files[i].span.within(in.files[i].Size)
	weight := end - start
	if in.described[i].Seek == nil { // An archive is unpacked from its start.
		weight = in.files[i].Size * packedRatio
	}
	return weight + in.described[i].ReadSize/8
}

func (in *fileInput) Volume(context.Context) (bytes int64, portable bool, err error) {
	for i := range in.files {
		bytes += in.weightOf(i)
	}
	return bytes, !slices.ContainsFunc(in.files, func(f *file) bool { return f.Kind == store.Pipe }), nil
}

// cutting deals files, and pieces of those that can be cut, to parts of about one size.
type cutting struct {
	size  int64
	parts []draftPart
	// cut has the pieces of each file that has several.
	cut [][]portableFile
}

type draftPart struct {
	files  []portableFile
	weight int64
}

func (in *fileInput) cut(size int64) (*cutting, error) {
	c := &cutting{size: max(size, 1)}
	s, isPortable := in.listing.scheme.(scheme.Portable)
	for i, f := range in.files {
		portable, err := f.portable()
		if err != nil {
			return nil, err
		}
		start, end := f.span.within(f.Size)
		if weight := in.weightOf(i); isPortable && s.ReadsPieces() && in.described[i].Seek != nil && end-start-c.size/8 > c.room() {
			c.addPieces(portable)
		} else {
			c.add(portable, weight)
		}
	}
	return c, nil
}

// room is what the last part can still take, or a new one if that is little.
func (c *cutting) room() int64 {
	if n := len(c.parts); n > 0 && c.size-c.parts[n-1].weight > c.size/8 {
		return c.size - c.parts[n-1].weight
	}
	return c.size
}

func (c *cutting) add(f portableFile, weight int64) {
	if n := len(c.parts); n == 0 || c.parts[n-1].weight+(weight+1)/2 > c.size {
		c.parts = append(c.parts, draftPart{})
	}
	last := &c.parts[len(c.parts)-1]
	last.files, last.weight = append(last.files, f), last.weight+weight
}

func (c *cutting) addPieces(f portableFile) {
	var pieces []portableFile
	first, last := f.Span.within(f.Info.Size)
	for start := first; start < last; start = f.Piece.End {
		end := start + c.room()
		if c.size%storedBlock == 0 {
			end = max((end+storedBlock/2)/storedBlock*storedBlock, start+storedBlock)
		}
		if last-end <= c.size/8 {
			end = last
		}
		if f.Piece = (&scheme.Piece{Start: start, End: end}); start == first {
			f.Piece.Start = 0 // Text that must be decoded is all in the piece that starts the file.
		}
		pieces = append(pieces, f)
		c.add(f, end-start)
	}
	if len(pieces) > 1 {
		c.cut = append(c.cut, pieces)
	}
}

func (d draftPart) part() Part {
	p := Part{Data: pack.Bytes(d.files), Size: d.weight, Length: -1}
	for _, f := range d.files {
		start, end := int64(0), f.Info.Size
		if f.Piece != nil {
			start, end = f.Piece.Start, f.Piece.End
		}
		if end-start > p.Length {
			p.File, p.Offset, p.Length = f.Root.At(f.Info.Path), start, end-start
		}
	}
	return p
}

func (c *cutting) finish() []Part {
	parts := make([]Part, len(c.parts))
	for i, draft := range c.parts {
		parts[i] = draft.part()
	}
	return parts
}

func (in *fileInput) Divide(ctx context.Context, division Division) ([]byte, []Part, error) {
	if len(in.files) == 0 {
		return nil, nil, nil
	}
	shared, err := in.export(in.suppliedNames())
	if err != nil {
		return nil, nil, err
	}
	c, err := in.cut(min(division.Size, math.MaxInt64/2))
	if err != nil {
		return nil, nil, err
	}
	if lined, isLined := in.layout.(scheme.Lined); isLined {
		err = surveyPieces(ctx, division.Survey, shared, slices.DeleteFunc(c.cut, func(pieces []portableFile) bool {
			return !lined.SpansLines() && (!division.Trapped || len(pieces) <= mostUnsurveyed)
		}))
	}
	return shared, c.finish(), err
}

func (in *fileInput) suppliedNames() []string {
	var names []string
	for _, k := range in.keys {
		names = append(names, k.Name)
	}
	return names
}

// surveyPieces completes the pieces of some files.
func surveyPieces(ctx context.Context, survey Survey, shared []byte, files [][]portableFile) error {
	if len(files) == 0 {
		return nil
	}
	var parts []Part
	for _, pieces := range files {
		for _, f := range pieces[:len(pieces)-1] {
			parts = append(parts, draftPart{[]portableFile{f}, f.Piece.End - f.Piece.Start}.part())
		}
	}
	found, err := survey(ctx, shared, parts)
	if err != nil {
		return err
	}
	for _, pieces := range files {
		findings, settled := make([]scheme.Findings, len(pieces)-1), make([]scheme.Piece, len(pieces))
		for i := range findings {
			if findings[i], err = pack.Value[scheme.Findings](found[i]); err != nil {
				return err
			}
		}
		found = found[len(findings):]
		for i, f := range pieces {
			settled[i] = *f.Piece
		}
		scheme.Settle(settled, findings)
		for i, f := range pieces {
			*f.Piece = settled[i]
		}
	}
	return nil
}

// openLayout has a cluster find the fields, if there is one and that takes all of the data.
func (in *fileInput) openLayout(ctx context.Context, probe scheme.Probe) (scheme.Layout, error) {
	l := in.listing
	learner, isLearner := l.scheme.(scheme.Learner)
	volume, portable, _ := in.Volume(ctx)
	if l.query.Survey == nil || !isLearner || !learner.MustLearn(probe.Supplied) || !portable || volume == 0 {
		return l.scheme.Open(ctx, probe)
	}
	shared, err := in.export(probe.Supplied)
	if err != nil {
		return nil, err
	}
	c, err := in.cut(min(learningPart, volume/int64(probe.Workers)+1))
	if err != nil {
		return nil, err
	}
	learnt, err := l.query.Survey(ctx, shared, c.finish())
	if err != nil {
		return nil, err
	}
	return learner.Conclude(probe, learnt)
}

// SurveyPart implements [Surveyor].
func (t *FileTap) SurveyPart(ctx context.Context, shared, part []byte) ([]byte, error) {
	in, p, err := t.resume(ctx, shared, part)
	if err != nil {
		return nil, err
	}
	if !p.Opened {
		return in.listing.scheme.(scheme.Learner).Learn(ctx, scheme.Probe{Files: in.described, Supplied: p.Supplied, Workers: 1})
	}
	found, err := in.layout.(scheme.Lined).SurveyPiece(ctx, in.described[0])
	return pack.Bytes(found), err
}
