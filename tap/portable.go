package tap

import (
	"context"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/store"
)

// PortableSource is a Source that the tasks of a cluster read side by side. Its Input must be a [PortableInput].
// The driver reads any other source itself, and stores the records for the tasks.
type PortableSource interface {
	Source
	// Resume opens one part in a task. The tap is the worker's own, built as the driver's was. It must not list or
	// probe: all that it needs comes from Divide. Every attempt at a part should give the same records.
	Resume(ctx context.Context, shared, part []byte) (Input, error)
}

// PortableInput is the driver's side of a [PortableSource].
type PortableInput interface {
	Input
	// Volume estimates the bytes to read. If portable is false only this process can read them, as from a pipe.
	Volume(ctx context.Context) (bytes int64, portable bool, err error)
	// Divide is called in place of Splits. It returns what all tasks need to know, and parts that together hold each
	// record once, in order. Neither shows in a job's configuration, but both are stored on the cluster while it runs.
	Divide(ctx context.Context, division Division) (shared []byte, parts []Part, err error)
}

// Division says how an input is to be divided.
type Division struct {
	// Size is about how much of the Volume a part should have.
	Size int64
	// Request is the one that each task will make.
	Request scheme.Request
	// Trapped is true if the flow goes on after bad records, so that many tasks may ask where theirs are.
	Trapped bool
	// Survey is for a source that is a [Surveyor].
	Survey Survey
}

// Part is what one task reads.
type Part struct {
	Data []byte
	// Size is its share of the Volume.
	Size int64
	// Hosts are the machines on which it is best read.
	Hosts []string
	// Without Hosts, a cluster that stores File prefers the machines that have these bytes of it.
	File           store.Location
	Offset, Length int64
}

// Surveyor is a Source that may need a pass over its data before that can be opened or divided.
type Surveyor interface {
	// SurveyPart does that for one part, in a task or in the driver.
	SurveyPart(ctx context.Context, shared, part []byte) (findings []byte, err error)
}

// Survey has a source's SurveyPart called for each of some parts, side by side, and returns the findings in order.
type Survey func(ctx context.Context, shared []byte, parts []Part) ([][]byte, error)

// PortableSink is a Sink that the tasks of a cluster write side by side. Its Output must be a [PortableOutput].
// For any other sink the tasks store the records, and the driver writes them.
type PortableSink interface {
	Sink
	// Attempt starts one attempt at one task's share. The tap is the worker's own. id is unique in the run, and fit for
	// a file's name. Several attempts at a task may run, also at once, and any may die: only one's receipt is adopted.
	// A sink that cannot hide the others' records must make writing a record twice the same as writing it once.
	Attempt(ctx context.Context, exported []byte, staging Staging, id string) (Attempt, error)
}

// PortableOutput is the driver's side of a [PortableSink]. The driver may make writers of it too.
type PortableOutput interface {
	Output
	// Export returns what attempts need to know. scratch is a folder that they share with the driver until the run ends.
	Export(ctx context.Context, scratch store.Location) ([]byte, error)
	// Adopt makes the work of some attempts part of the output, in that order. It is called before Prepare, once all
	// tasks have succeeded. An attempt that had no records may be left out.
	Adopt(ctx context.Context, receipts [][]byte) error
}

// Attempt is what one attempt at a task writes. It ends with Finish or Abandon.
type Attempt interface {
	NewWriter() (Writer, error)
	// Finish follows the last flush, and describes what was written.
	Finish(ctx context.Context) (receipt []byte, err error)
	Abandon()
}

// Workspace is an Output with a folder that is removed when the run ends, or after a kill by the next run.
type Workspace interface {
	WorkFolder() store.Location
}

// Remote is a Tap that workers can reach only with something that the driver has.
type Remote interface {
	Access(ctx context.Context) (Access, error)
}

// Access is what workers need to reach a tap.
type Access struct {
	// Environment is added to each worker's. It may hold secrets: it shows in no job's configuration.
	Environment map[string]string
	// Stores are the roots of the stores that it uses, for which a cluster may issue tokens.
	Stores []store.Location
}
