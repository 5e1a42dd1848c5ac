package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/tap/store"
)

// Journal is what a run will do to one place once it has committed.
type Journal struct {
	Version int `json:"version"`
	// Peers are the work folders of all of the run's places, as paths or URLs. The first holds the commit point.
	Peers []string `json:"peers"`
	// Removed names the files to delete.
	Removed []string `json:"removed,omitempty"`
	// Manifest is the next manifest. The files of its last batch are the staged ones, in order.
	Manifest Manifest `json:"manifest"`
}

// Added returns the staged files.
func (j *Journal) Added() []File { return j.Manifest.Batches[len(j.Manifest.Batches)-1].Files }

func journalIn(work string) string   { return work + "/journal" }
func markIn(work, run string) string { return work + "/committed-" + run }

// Prepare makes a place's staged files durable, with the journal that publishes them. all are the run's places.
func (p Place) Prepare(ctx context.Context, next Manifest, removed []string, all []Place) (*Journal, error) {
	next.Version = Version
	j := &Journal{Version: Version, Removed: removed, Manifest: next}
	for _, peer := range all {
		j.Peers = append(j.Peers, peer.Location.At(peer.Work()).String())
	}
	if err := p.writeJSON(ctx, journalIn(p.Work()), j); err != nil {
		return nil, err
	}
	written := []string{journalIn(p.Work()), p.Work()}
	for n, f := range j.Added() {
		written = append(written, p.StagedFile(next.Run, n, f))
	}
	return j, p.Store.Sync(ctx, written)
}

func (p Place) writeJSON(ctx context.Context, name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return store.WriteFile(ctx, p.Store, name, append(content, '\n'))
}

func parseJournal(content []byte, folder bool) (*Journal, error) {
	var j Journal
	if err := decode(content, &j, &j.Version); err != nil {
		return nil, err
	}
	outside := func(name string) bool { return !folder || !validName(name, folder) }
	if !j.Manifest.valid(folder) || len(j.Peers) == 0 || slices.ContainsFunc(j.Removed, outside) {
		return nil, ErrDamaged
	}
	return &j, nil
}

// committedJournal returns the place's journal, if it has one whose run has passed the commit point.
func (p Place) committedJournal(ctx context.Context) (*Journal, error) {
	content, err := p.read(ctx, journalIn(p.Work()))
	if content == nil {
		return nil, err
	}
	j, err := parseJournal(content, p.Folder)
	if errors.Is(err, ErrDamaged) {
		return nil, nil // It is half written, and no run commits before its journals are durable.
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Location.At(journalIn(p.Work())), err)
	}
	here := func() (bool, error) { return exists(ctx, p.Store, markIn(p.Work(), j.Manifest.Run)) }
	first := func() (bool, error) {
		s, work, err := store.Connect(ctx, j.Peers[0])
		if err != nil {
			return false, err
		}
		return exists(ctx, s, markIn(work.Path, j.Manifest.Run))
	}
	// The first place loses its mark only after this one has gained its own, so this one is asked again.
	for _, marked := range []func() (bool, error){here, first, here} {
		if yes, err := marked(); err != nil {
			return nil, err
		} else if yes {
			return j, nil
		}
	}
	return nil, nil
}

func mark(ctx context.Context, s store.Store, work, run string) error {
	if err := store.WriteFile(ctx, s, markIn(work, run), nil); err != nil {
		return err
	}
	return s.Sync(ctx, []string{markIn(work, run)})
}
