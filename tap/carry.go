package tap

import (
	"context"
	"errors"
	"io"

	"github.com/weir/weir/tap/internal/commit"
)

// carry copies the earlier batches' records into a one-file trap, which is beside an append sink.
func (o *stagedOutput) carry(ctx context.Context) error {
	info, present := o.present[""]
	if o.manifest == nil || !present {
		return nil
	}
	if footer, err := o.parts.format.Footer(nil); err != nil || len(footer) > 0 {
		return errors.New("this format cannot be added to, as a trap beside an append sink must be: use JSON Lines or a folder")
	}
	old, err := (&file{entry: entry{Info: info}, name: o.tap.String(), store: o.Store}).open(ctx)
	if err != nil {
		return err
	}
	defer old.Close()
	batches := o.batches()
	edited := true
	for f := range o.manifest.Files() {
		edited = f.Size != info.Size
	}
	if edited { // Which records are whose is no longer known, so all of them stay.
		if len(o.parts.header) > 0 && info.Size > 0 {
			return errors.New("it has been edited, so its earlier records cannot be told from its header: move it away")
		}
		batches = []commit.Batch{{Run: "edited", Size: info.Size}}
	}
	to := o.parts.current
	for _, batch := range batches {
		if o.supersedes[batch.Run] {
			continue
		}
		copied, err := copyRecords(ctx, to, old, batch, edited && o.archive == nil)
		if err != nil {
			return err
		}
		batch.Files, batch.Offset, batch.Size = nil, to.size, copied
		o.carried, to.size = append(o.carried, batch), to.size+copied
	}
	return nil
}

// copyRecords copies a batch's records. With endLine, it adds the last line's end if an editor has dropped that.
func copyRecords(ctx context.Context, to io.Writer, from io.ReaderAt, batch commit.Batch, endLine bool) (int64, error) {
	copied, err := copyChunks(ctx, to, io.NewSectionReader(from, batch.Offset, batch.Size))
	if err != nil || !endLine || copied == 0 {
		return copied, err
	}
	var last [1]byte
	if n, err := from.ReadAt(last[:], batch.Offset+copied-1); n == 0 {
		return copied, err
	}
	if last[0] != '\n' {
		_, err = to.Write([]byte{'\n'})
		copied++
	}
	return copied, err
}
