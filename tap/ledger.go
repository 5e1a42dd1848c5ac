package tap

import "github.com/weir/weir/tap/internal/commit"

// keepLedger gives a destination's next manifest its record of incremental sources.
func (o *outlook) keepLedger(d *destination, next *commit.Manifest) {
	if d.mode == Append && d.manifest != nil {
		next.Ledger = d.manifest.Ledger
	}
}
