package op

import (
	"fmt"
	"io"

	"github.com/weir/weir/tuple"
)

// Take gives the first n records of each group, whole.
func Take(n int) Buffer {
	b := Buffer{Label: fmt.Sprintf("take %d", n), NeedsSort: true}
	if n < 0 {
		b.Err = fmt.Errorf("take needs a count of 0 or more, not %d", n)
	}
	b.Bind = func(fields tuple.Fields, _ []int) (BoundBuffer, error) {
		return BoundBuffer{Fields: fields, Leading: n, KeepsKeys: true, Reads: tuple.Marked, Start: func(_ Worker, used []bool) (BufferKernel, error) {
			taken := tuple.NewBatch(fields, used)
			var rows []int32
			return func(in Groups, out BufferOutput) error {
				seen := 0
				return eachBatch(in, func(b GroupBatch) error {
					rows = rows[:0]
					for row, starts := range b.Starts {
						if seen++; starts {
							seen = 1
						}
						if seen <= n {
							rows = append(rows, int32(row))
						}
					}
					taken.Gather(b.Batch, rows)
					return out.Emit(taken)
				})
			}, nil
		}}, nil
	}
	return b
}

func eachBatch(in Groups, do func(GroupBatch) error) error {
	for {
		b, err := in.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = do(b)
		}
		if err != nil {
			return err
		}
	}
}
