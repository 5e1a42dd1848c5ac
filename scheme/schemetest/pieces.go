package schemetest

import (
	"context"
	"slices"
	"testing"

	"github.com/weir/weir/scheme"
)

// asTasks returns a layout and its files as the tasks of a cluster get them: the one exported and imported, and the
// others cut into pieces.
func asTasks(ctx context.Context, s scheme.Scheme, layout scheme.Layout, how Reading, files []scheme.File) (scheme.Layout, []scheme.File, error) {
	portable, isPortable := s.(scheme.Portable)
	if !isPortable {
		return layout, files, nil
	}
	layout, err := portable.Import(portable.Export(layout))
	if err != nil || !portable.ReadsPieces() {
		return layout, files, err
	}
	var all []scheme.File
	for _, file := range files {
		if file.Seek == nil || file.Size == 0 {
			all = append(all, file)
			continue
		}
		var pieces []scheme.Piece
		for start := int64(0); start < file.Size; start += how.PieceSize {
			pieces = append(pieces, scheme.Piece{Start: start, End: min(start+how.PieceSize, file.Size)})
		}
		if lined, isLined := layout.(scheme.Lined); isLined && (lined.SpansLines() || how.PieceSize%2 == 0) {
			findings := make([]scheme.Findings, len(pieces)-1)
			for i := range findings {
				file.Piece = &pieces[i]
				if findings[i], err = lined.SurveyPiece(ctx, file); err != nil {
					return nil, nil, err
				}
			}
			scheme.Settle(pieces, findings)
		}
		for i := range pieces {
			file.Piece = &pieces[i]
			all = append(all, file)
		}
	}
	return layout, all, nil
}

func (s Subject) pieces(t *testing.T) {
	written := s.write(t, "small", 17, 1, 22)
	want, file := s.rows(written), written.forms()[0]
	places := s.expect(t, want, Reading{}, file).Places
	for i, size := range []int64{file.Size / 100, file.Size/100 + 1, file.Size / 7, file.Size/2 + 1, file.Size - 1, file.Size} {
		how := Reading{PieceSize: max(size, 1), SplitSize: []int64{0, 50}[i%2]}
		if got := s.expect(t, want, how, file); !slices.Equal(got.Places, places) {
			t.Fatalf("%+v: the records are at %v, but at %v in one piece", how, got.Places, places)
		}
	}
}
