package tap

import (
	"context"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tuple"
)

// Exists reports whether a sink's file is there, or its folder's _SUCCESS, whoever wrote it. A stream never is.
func (t *FileTap) Exists(ctx context.Context) (bool, error) {
	to, err := t.target(ctx)
	if err != nil || to.stream {
		return false, err
	}
	name := to.Location.Path
	if to.Folder {
		name = to.Path(commit.Success)
	}
	_, err = to.Store.Stat(ctx, name)
	return err == nil, unlessMissing(err)
}

// Reason says why the job of a transaction that has just begun is stale. It is "" if the job is only forced.
func (tx *Transaction) Reason(ctx context.Context) (string, error) { return tx.staleness(ctx) }

// Beside returns a hidden path with that ending, inside a sink's folder or beside its file. It is "" for a stream.
func (t *FileTap) Beside(ctx context.Context, ending string) (string, error) {
	to, err := t.target(ctx)
	if err != nil || to.stream {
		return "", err
	}
	return to.Location.At(to.Own(ending)).String(), nil
}

// CheckFields implements [Typed]: the partition and the format must suit the fields.
func (t *FileTap) CheckFields(fields tuple.Fields) error {
	_, err := t.newEncoding(Staging{Fields: fields})
	return err
}
