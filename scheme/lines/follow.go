package lines

import (
	"context"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
)

func (l lines) Cut(ctx context.Context, file scheme.File, from scheme.Position, final bool) (scheme.Cut, error) {
	return l.settings.Cut(ctx, file, from, final, (*textio.Input).DetectNewline)
}
