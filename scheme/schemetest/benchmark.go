package schemetest

import (
	"slices"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// BenchmarkRead times reading some fields of a file on one worker, and reports the time for each record.
func BenchmarkRead(b *testing.B, s scheme.Scheme, file scheme.File, used ...string) {
	layout, err := s.Open(b.Context(), scheme.Probe{Files: []scheme.File{file}, Workers: 1})
	if err != nil {
		b.Fatal(err)
	}
	request := scheme.Request{BatchSize: tuple.BatchSize}
	for _, field := range layout.Fields() {
		request.Used = append(request.Used, len(used) == 0 || slices.Contains(used, field.Name))
	}
	scan, err := layout.NewScan(request)
	if err != nil {
		b.Fatal(err)
	}
	var records counter
	b.SetBytes(file.Size)
	for b.Loop() {
		if err := readInOrder(b.Context(), scan, file, &records); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(records), "ns/record")
}

// BenchmarkWrite times encoding a batch, and reports the time for each value.
func BenchmarkWrite(b *testing.B, s scheme.Scheme, fields tuple.Fields, batch *tuple.Batch) {
	format, err := s.Format(scheme.Target{Fields: fields})
	if err != nil {
		b.Fatal(err)
	}
	encoder := format.NewEncoder()
	var faults tuple.Faults
	for b.Loop() {
		if err = encoder.Encode(batch, &faults); err == nil && encoder.Full() {
			_, err = encoder.Cut()
		}
		if err != nil || faults.Len() > 0 {
			b.Fatal(err, faults.All())
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch.Len*len(fields)), "ns/value")
}

// counter counts records, good or bad.
type counter int64

func (c *counter) Batch(b *tuple.Batch) error {
	*c += counter(b.Len)
	return nil
}

func (c *counter) Reject(tuple.Place, string, error) error {
	*c++
	return nil
}

func (*counter) Count(string, int64) {}
