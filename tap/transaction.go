package tap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

var errEnded = errors.New("its transaction has ended")

// Transaction publishes a job's outputs all together or not at all. It is for one goroutine, and ends with Close.
type Transaction struct {
	*outlook
	// ctx is for tidying up, which a cancelled run must still do.
	ctx      context.Context
	run      string
	upToDate bool
	staged   map[*FileTap]bool
	files    map[*destination]*stagedOutput
	// others are the outputs of streams and of other kinds of sink that are yet to be committed.
	others []Output
	// ended is true once Commit or Close has been called, and decided once the work folders must not be discarded.
	ended, decided bool
}

// Begin locks a job's file sinks and traps, completes or undoes any commit that was cut short there, and finds out
// whether the job is up to date. If it is not, Begin refuses what the sinks' modes do not allow.
// It narrows the listings of incremental sources to their new records, so open those afterwards.
// It returns an [*OverlapError] if a link among the inputs leads into a sink.
func Begin(ctx context.Context, job Job) (*Transaction, error) {
	o, err := newOutlook(ctx, job)
	if err != nil {
		return nil, err
	}
	tx := &Transaction{
		outlook: o, ctx: context.WithoutCancel(ctx), run: commit.NewRun(),
		staged: map[*FileTap]bool{}, files: map[*destination]*stagedOutput{},
	}
	if err := tx.begin(ctx); err != nil {
		return nil, errors.Join(err, tx.Close())
	}
	return tx, nil
}

func (tx *Transaction) begin(ctx context.Context) error {
	for _, listing := range tx.job.Listings {
		if l, ok := listing.(*fileListing); ok {
			if err := l.checkLinks(ctx, tx.destinations); err != nil {
				return err
			}
		}
	}
	if err := tx.lock(ctx); err != nil {
		if tx.upToDate = isReadOnly(err) && tx.needsNoWrite(ctx); tx.upToDate {
			return nil
		}
		return err
	}
	for _, d := range tx.destinations {
		if err := d.Recover(ctx); err != nil {
			return fmt.Errorf("cannot tidy up after an earlier run on %s: %w", d.tap, err)
		}
	}
	if err := tx.load(ctx); err != nil {
		return err
	}
	if !tx.job.Force || tx.onlyAppends() {
		stale, err := tx.staleness(ctx)
		if err != nil {
			return err
		}
		if tx.upToDate = stale == ""; tx.upToDate {
			tx.forgetHashes(ctx)
			tx.amendLedgers(ctx)
			return nil
		}
	}
	return tx.admit(ctx)
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// needsNoWrite reports whether the job can be seen to be up to date without its locks.
func (tx *Transaction) needsNoWrite(ctx context.Context) bool {
	if tx.job.Force || tx.load(ctx) != nil {
		return false
	}
	stale, err := tx.staleness(ctx)
	return stale == "" && err == nil
}

func (tx *Transaction) lock(ctx context.Context) error {
	host, _ := os.Hostname()
	holder := fmt.Sprintf("process %d on %s, since %s", os.Getpid(), host, time.Now().UTC().Format(time.RFC3339))
	if tx.job.Name != "" {
		holder = fmt.Sprintf("the flow %q (%s)", tx.job.Name, holder)
	}
	for _, d := range tx.destinations {
		if err := d.checkKind(ctx); err != nil {
			return err
		}
		lock, err := d.Lock(ctx, holder)
		if _, held := errors.AsType[*store.HeldError](err); held {
			return fmt.Errorf("%s is locked: %w: wait for that run to end", d.tap, err)
		} else if err != nil {
			return fmt.Errorf("cannot write %s: %w", d.tap, err)
		}
		d.lock = lock
	}
	return nil
}

func (tx *Transaction) admit(ctx context.Context) (err error) {
	for _, d := range tx.destinations {
		if err := d.admit(); err != nil {
			return err
		}
	}
	if len(tx.followed) > 0 {
		tx.restartTraps()
	} else if err := tx.admitBatch(ctx); err != nil {
		return err
	}
	for _, d := range tx.destinations {
		if err := tx.checkEarlierMode(d); err != nil {
			return err
		}
	}
	for _, listing := range tx.job.Listings {
		tx.stamp.Listed = append(tx.stamp.Listed, summarise(listing))
	}
	if len(tx.destinations) > 0 {
		tx.stamp.Recent, err = tx.recentHashes(ctx)
	}
	return err
}

// UpToDate reports whether the outputs already are what the job would write, and it is not forced. If so, close it.
func (tx *Transaction) UpToDate() bool { return tx.upToDate }

// Reason says why the job of a transaction that has just begun is stale. It is "" if the job is only forced.
func (tx *Transaction) Reason(ctx context.Context) (string, error) { return tx.staleness(ctx) }

// Stage starts the output of one of the job's sinks or traps. ctx must last until Commit.
// The caller only makes writers of the Output: the transaction prepares, commits and aborts it.
func (tx *Transaction) Stage(ctx context.Context, sink Sink, staging Staging) (Output, error) {
	if tx.ended || tx.upToDate {
		return nil, fmt.Errorf("cannot write %s: %w", sink, errEnded)
	}
	t, isFiles := sink.(*FileTap)
	if !isFiles {
		output, err := sink.Stage(ctx, staging)
		if err == nil {
			tx.others = append(tx.others, output)
		}
		return output, err
	}
	if tx.staged[t] {
		return nil, &OverlapError{Tap: t, Other: t}
	}
	tx.staged[t] = true
	e, err := t.newEncoding(staging)
	if err != nil {
		return nil, err
	}
	if path, ok := tx.streams[t]; ok {
		output := newStreamOutput(e, path)
		tx.others = append(tx.others, output)
		return output, nil
	}
	at := slices.IndexFunc(tx.destinations, func(d *destination) bool { return d.tap == t })
	if at < 0 {
		return nil, fmt.Errorf("%s is not among the job's sinks and traps", t)
	}
	output, err := tx.stageFiles(ctx, tx.destinations[at], e)
	if err != nil {
		return nil, err
	}
	tx.files[tx.destinations[at]] = output
	return output, nil
}

func (tx *Transaction) places() []commit.Place {
	places := make([]commit.Place, len(tx.destinations))
	for i, d := range tx.destinations {
		places[i] = d.Place
	}
	return places
}

// Commit prepares every output and then publishes them. Sinks that are not files go first, since they are the likelier
// to fail and cannot be journalled. Once the first has been published, ctx no longer interrupts.
func (tx *Transaction) Commit(ctx context.Context) error {
	if tx.ended || tx.upToDate {
		return fmt.Errorf("cannot commit: %w", errEnded)
	}
	tx.ended = true
	journals, err := tx.prepare(ctx)
	if err != nil {
		return err
	}
	for len(tx.others) > 0 {
		if err := tx.others[0].Commit(tx.ctx); err != nil {
			return err
		}
		tx.others = tx.others[1:]
	}
	if len(journals) == 0 {
		return nil
	}
	undone, err := commit.Publish(tx.ctx, tx.places(), journals)
	tx.decided = !undone
	return err
}

func (tx *Transaction) prepare(ctx context.Context) (journals []*commit.Journal, err error) {
	for _, d := range tx.destinations {
		output := tx.files[d]
		if output == nil {
			return nil, fmt.Errorf("cannot commit: %s has not been staged", d.tap)
		}
		if err := errors.Join(d.checkLock(ctx), d.checkKind(ctx)); err != nil {
			return nil, err
		}
		if err := output.Prepare(ctx); err != nil {
			return nil, err
		}
		journals = append(journals, output.journal)
	}
	for _, output := range tx.others {
		if err := output.Prepare(ctx); err != nil {
			return nil, err
		}
	}
	for _, d := range tx.destinations {
		if err := d.checkLock(ctx); err != nil {
			return nil, err
		}
	}
	return journals, ctx.Err()
}

func (d *destination) checkLock(ctx context.Context) error {
	if err := d.lock.Check(ctx); err != nil {
		return fmt.Errorf("the lock on %s was lost: %w", d.tap, err)
	}
	return nil
}

// Close aborts whatever was not committed, and frees the locks. It may be called again.
func (tx *Transaction) Close() (err error) {
	tx.ended = true
	for _, output := range tx.others {
		err = errors.Join(err, output.Abort(tx.ctx))
	}
	tx.others = nil
	// In reverse order, the lock that made a shared folder is the last to leave it.
	for _, d := range slices.Backward(tx.destinations) {
		if d.lock == nil {
			continue
		}
		if output := tx.files[d]; output != nil {
			output.parts.abandon()
		}
		// Without the lock, the work folder may be another run's.
		if tx.staged[d.tap] && !tx.decided && d.lock.Check(tx.ctx) == nil {
			err = errors.Join(err, d.Discard(tx.ctx))
		}
		err, d.lock = errors.Join(err, d.lock.Unlock(tx.ctx)), nil
	}
	return err
}
