package lines

import (
	"context"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

func (lines) ReadsPieces() bool             { return true }
func (lines) Export(l scheme.Layout) []byte { return pack.Bytes(l.Fields()) }

func (l lines) Import(data []byte) (scheme.Layout, error) {
	fields, err := pack.Value[tuple.Fields](data)
	return layout{fields: fields, settings: l.settings}, err
}

func (layout) SpansLines() bool { return false }

func (l layout) SurveyPiece(ctx context.Context, file scheme.File) (scheme.Findings, error) {
	return l.settings.SurveyPiece(ctx, file, (*textio.Input).DetectNewline)
}
