package csv

import (
	"context"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

type exported struct {
	Declared []tuple.Declaration
	Shapes   map[string]exportedShape
}

type exportedShape struct {
	Width   int
	Columns []int
}

func (*format) ReadsPieces() bool { return true }

func (*format) Export(learnt scheme.Layout) []byte {
	l := learnt.(*layout)
	e := exported{Declared: l.declared, Shapes: map[string]exportedShape{}}
	for line, s := range l.shapes {
		e.Shapes[line] = exportedShape{s.width, s.columns}
	}
	return pack.Bytes(e)
}

func (f *format) Import(data []byte) (scheme.Layout, error) {
	e, err := pack.Value[exported](data)
	l := &layout{format: f, declared: e.Declared, shapes: map[string]shape{}}
	for line, s := range e.Shapes {
		l.shapes[line] = shape{s.Width, s.Columns}
	}
	return l, err
}

func (l *layout) SpansLines() bool { return l.Quote != NoQuote }

func (l *layout) SurveyPiece(ctx context.Context, file scheme.File) (scheme.Findings, error) {
	return l.settings.SurveyPiece(ctx, file, func(in *textio.Input) error {
		_, err := l.readHeader(in)
		return err
	})
}
