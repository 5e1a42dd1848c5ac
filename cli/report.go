package cli

import (
	"bytes"
	"context"
	"fmt"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/report"
)

// writeReport describes a run, however it ended. The cascade is nil if its flows could not be bound.
func writeReport(ctx context.Context, path string, cascade *weir.Cascade, stats weir.CascadeStats) error {
	var page bytes.Buffer
	err := report.Write(context.WithoutCancel(ctx), &page, report.Run{Cascade: cascade, Stats: stats, Version: version()})
	if err == nil {
		err = writeResult(path, page.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
