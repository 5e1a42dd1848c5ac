package spill_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestASpoolGivesBackEveryTypeInOrder(t *testing.T) {
	fields := schemetest.EveryType()
	for _, budget := range []int64{1, 200 << 10, 1 << 30} {
		space := &spill.Space{Budget: memory.NewBudget(budget), Temp: t.TempDir()}
		spool := space.NewSpool(rows.ShapeOf(fields, nil), 100)
		var want, got []string
		for seed := range uint64(12) {
			b := schemetest.Records(fields, 300, seed, nil)
			b.Columns[slices.Index(fields.Types(), tuple.String)].Strings[seed] = strings.Repeat("x", 250+int(seed))
			if want = append(want, schemetest.Rows(b)...); spool.Add(b) != nil {
				t.Fatal("Add failed")
			}
		}
		err := spool.Read(func(b *tuple.Batch) error {
			// A nested reading must leave this one's batch alone.
			err := spool.Read(func(*tuple.Batch) error { return nil })
			got = append(got, schemetest.Rows(b)...)
			return err
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("with %d bytes: %d of %d records came back, or changed: %v", budget, len(got), len(want), err)
		}
		if spilled := space.Spilled.Load() > 0; spilled != (budget < 1<<30) {
			t.Errorf("with %d bytes, spilled is %v", budget, spilled)
		}
		if spool.Reset(); !space.Budget.Reserve(budget / 2) {
			t.Errorf("with %d bytes, memory is still reserved", budget)
		}
	}
}

func TestNoSpillFileIsLeft(t *testing.T) {
	temp := t.TempDir()
	for _, name := range []string{"weir-spill-KILLED", "other"} {
		if err := os.WriteFile(filepath.Join(temp, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	store := (&spill.Space{Budget: memory.NewBudget(1), Temp: temp}).NewStore()
	if _, err := store.Put([]byte("rows"), 1); err != nil {
		t.Fatal(err)
	}
	store.Release()
	if entries, _ := os.ReadDir(temp); len(entries) != 1 || entries[0].Name() != "other" {
		t.Errorf("left: %v", entries)
	}
}
