package jsonl

import (
	"context"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

func (*format) ReadsPieces() bool             { return true }
func (*format) Export(l scheme.Layout) []byte { return pack.Bytes(l.(*layout).declared) }

func (f *format) Import(data []byte) (scheme.Layout, error) {
	declared, err := pack.Value[[]tuple.Declaration](data)
	return &layout{declared: declared, settings: f.settings, byHand: len(f.declared) > 0}, err
}

func (*layout) SpansLines() bool { return false }

func (l *layout) SurveyPiece(ctx context.Context, file scheme.File) (scheme.Findings, error) {
	return l.settings.SurveyPiece(ctx, file, (*textio.Input).DetectNewline)
}

// learntKey is a key as it is sent. File is a name.
type learntKey struct {
	Name, File string
	Offset     int64
	Excluded   typeSet
}

func (f *format) MustLearn(supplied []string) bool {
	return len(textio.Without(f.declared, supplied)) == 0
}

func (f *format) Learn(ctx context.Context, probe scheme.Probe) ([]byte, error) {
	surveyors, err := f.findKeys(ctx, probe)
	var learnt []learntKey
	for _, s := range surveyors {
		for _, k := range s.keys {
			if k.seen {
				learnt = append(learnt, learntKey{k.name, probe.Files[k.file].Name, k.offset, k.excluded})
			}
		}
	}
	return pack.Bytes(learnt), err
}

func (f *format) Conclude(probe scheme.Probe, learnt [][]byte) (scheme.Layout, error) {
	numbers, surveyors := numberFiles(probe.Files), []*surveyor{earlierKeys(f.earlier)}
	for _, encoded := range learnt {
		keys, err := pack.Value[[]learntKey](encoded)
		if err != nil {
			return nil, err
		}
		s := &surveyor{}
		for _, k := range keys {
			s.keys = append(s.keys, key{name: k.Name, seen: true, file: numbers[k.File], offset: k.Offset, excluded: k.Excluded})
		}
		surveyors = append(surveyors, s)
	}
	declared, err := declare(surveyors, probe.Files)
	return &layout{declared: textio.Without(declared, probe.Supplied), settings: f.settings}, err
}
