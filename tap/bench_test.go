package tap_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
)

func BenchmarkSmallFiles(b *testing.B) {
	b.Chdir(b.TempDir())
	for i := range 10_000 {
		put(b, fmt.Sprintf("in/%d/%d.csv", i%10, i), fmt.Sprintf("id,note,group\n%d,a,b\n", i))
	}
	for b.Loop() {
		_, err := taptest.Read(b.Context(), tap.Files("in", typed()), taptest.Reading{Workers: 2, OnlyID: true})
		must(b, err)
	}
}

func BenchmarkPartitions(b *testing.B) {
	records := taptest.Records(1, 20_000)
	for b.Loop() {
		must(b, taptest.Publish(b.Context(), tap.Files(b.TempDir()+"/", typed(), tap.Partition("id")), records))
	}
}

// ready is a format whose blocks cost nothing to encode.
type ready struct {
	scheme.Scheme
	block []byte
}

func (r ready) Format(scheme.Target) (scheme.Format, error) { return r, nil }
func (r ready) Header() []byte                              { return nil }
func (r ready) Footer([]scheme.PlacedBlock) ([]byte, error) { return nil, nil }
func (r ready) NewEncoder() scheme.Encoder                  { return r }
func (r ready) Encode(*tuple.Batch, *tuple.Faults) error    { return nil }
func (r ready) Full() bool                                  { return true }
func (r ready) Cut() (scheme.Block, error)                  { return scheme.Block{Data: r.block}, nil }

// BenchmarkOneFile compares a sink that two workers flush with plain writes.
func BenchmarkOneFile(b *testing.B) {
	const blocks = 1024
	block, name := []byte(strings.Repeat("x", 256<<10)), b.TempDir()+"/out"
	b.Run("write", func(b *testing.B) {
		b.SetBytes(int64(blocks * len(block)))
		for b.Loop() {
			f, err := os.Create(name)
			for i := 0; i < blocks && err == nil; i++ {
				_, err = f.Write(block)
			}
			must(b, errors.Join(err, f.Sync(), f.Close(), os.Remove(name)))
		}
	})
	b.Run("sink", func(b *testing.B) {
		b.SetBytes(int64(blocks * len(block)))
		for b.Loop() {
			output, err := tap.Files(name, ready{typed(), block}).Stage(b.Context(), taptest.Staging(2))
			must(b, err)
			var workers sync.WaitGroup
			for range 2 {
				workers.Go(func() {
					w, err := output.NewWriter()
					for i := 0; i < blocks/2 && err == nil; i++ {
						err = errors.Join(w.Seal(), w.Flush(b.Context()))
					}
				})
			}
			workers.Wait()
			must(b, errors.Join(output.Commit(b.Context()), os.Remove(name)))
		}
	})
}
