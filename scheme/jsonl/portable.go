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
	return &layout{declared: declared, settings: f.settings}, err
}

func (*layout) SpansLines() bool { return false }

func (l *layout) SurveyPiece(ctx context.Context, file scheme.File) (scheme.Findings, error) {
	return l.settings.SurveyPiece(ctx, file, (*textio.Input).DetectNewline)
}
