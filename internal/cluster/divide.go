package cluster

import (
	"context"
	"fmt"
	"math"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

const (
	// smallestTask and largestTask are the input for which a task is worth starting, and that is not too much to repeat.
	smallestTask, largestTask = 16 << 20, 512 << 20
	// tinyTask is the least split size that is taken at its word.
	tinyTask = 1 << 20
)

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// taskSize is how much of a step's input each task should have, so that there are few, and they fill whole waves.
func taskSize(volume, asked int64, slots int) int64 {
	waves := max(divideUp(volume, int64(slots)*largestTask), 1)
	switch {
	case asked >= tinyTask:
		return asked
	case asked > 0:
		return max(asked, divideUp(volume, 2*int64(slots)))
	case waves > 4:
		return largestTask
	}
	return max(divideUp(volume, int64(slots)*waves), smallestTask)
}

// partitionCount is the default for a step whose input makes so many tasks. A shuffle has a piece for each task and
// partition, so beyond two waves a partition takes the share of up to eight tasks.
func partitionCount(tasks int64, slots int) int64 {
	return max(min(tasks, 2*int64(slots)), divideUp(tasks, 8), 1)
}

// volumeOf returns the size of a source or a temporary tap. That of a shuffle is 0.
func (d *driver) volumeOf(id plan.ID) int64 {
	volume := d.volumes[id]
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, f := range d.spooled[outlet{Element: id}] {
		volume += f.Size
	}
	return volume
}

// divide cuts a source or a temporary tap into parts of at most about that size.
func (d *driver) divide(ctx context.Context, input plan.Input, size int64) (described taskInput, parts []tap.Part, err error) {
	if volume := max(d.volumeOf(input.From), 1); input.Accumulated {
		size = math.MaxInt64 / 2
	} else if size != largestTask {
		size = divideUp(volume, divideUp(volume, size))
	}
	e := d.plan.Graph.Element(input.From)
	if _, isPortable := d.volumes[e.ID]; isPortable {
		described.Shared, parts, err = d.job.Inputs[e.Pipe].(tap.PortableInput).Divide(ctx, tap.Division{
			Size: size, Request: d.job.Request(e), Trapped: len(d.job.Traps) > 0,
			Survey: d.Survey(e.Pipe, d.flow.Sources[e.Pipe], func() []byte { return d.recipe }),
		})
		if err != nil {
			return described, nil, fmt.Errorf("source %q: %w", e.Pipe, err)
		}
	} else {
		described.Spooled, parts = true, d.groupFiles(d.stored(outlet{Element: e.ID}).files, size)
	}
	if !input.Accumulated {
		return described, parts, nil
	}
	for _, part := range parts {
		described.Whole = append(described.Whole, part.Data)
	}
	return described, nil, nil
}

func (d *driver) groupFiles(files []store.Info, size int64) (parts []tap.Part) {
	for len(files) > 0 {
		part, count := tap.Part{File: d.scratch.At(files[0].Path), Length: files[0].Size, Size: files[0].Size}, 1
		for ; count < len(files) && part.Size+files[count].Size/2 < size; count++ {
			part.Size += files[count].Size
		}
		part.Data, files = pack.Bytes(files[:count]), files[count:]
		parts = append(parts, part)
	}
	return parts
}
