package text

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/weir/weir/tuple"
)

func BenchmarkColumns(b *testing.B) {
	const rows = 32 * tuple.BatchSize // more than a branch predictor learns
	r := rand.New(rand.NewPCG(1, 2))
	price := func() string { return fmt.Sprintf("%d.%02d", r.IntN(1000), r.IntN(100)) }
	stamp := func(layout string) func() string {
		return func() string { return time.Unix(r.Int64N(2e9), 0).UTC().Format(layout) }
	}
	for _, c := range []struct {
		tuple.Declaration
		sample func() string
	}{
		{tuple.Declare("short int", tuple.Int), func() string { return fmt.Sprint(r.IntN(200)) }},
		{tuple.Declare("mixed int", tuple.Int), func() string { return fmt.Sprint(r.IntN(2 << r.IntN(24))) }},
		{tuple.Declare("long int", tuple.Int), func() string { return fmt.Sprint(r.Uint32()) }},
		{tuple.Declare("short float", tuple.Float), price},
		{tuple.Declare("gappy float", tuple.Float), func() string { return []string{"", "0.25"}[r.IntN(2)] }},
		{tuple.Declare("long float", tuple.Float), func() string { return fmt.Sprint(r.Float64()) }},
		{tuple.Declare("decimal", tuple.Decimal(12, 2)), price},
		{tuple.Declare("bool", tuple.Bool), func() string { return fmt.Sprint(r.IntN(2) == 0) }},
		{tuple.Declare("date", tuple.Date), stamp(time.DateOnly)},
		{tuple.Declare("time", tuple.Time), stamp(time.DateTime)},
		{tuple.Declaration{Name: "zoned time", Type: tuple.Time, Zone: "Asia/Tokyo"}, stamp(time.DateTime)},
		{tuple.Declaration{Name: "log time", Type: tuple.Time, Format: "%d/%b/%Y:%H:%M:%S %z"}, stamp("02/Jan/2006:15:04:05 -0700")},
		{tuple.Declare("string", tuple.String), stamp(time.RFC850)},
	} {
		in, out, p := stringColumn(), tuple.NewColumn(c.Type), mustParser(b, c.Declaration, Marks{})
		for range rows {
			in.Strings = append(in.Strings, c.sample())
		}
		for row, s := range in.Strings {
			if s == "" {
				in.SetNull(row)
			}
		}
		var faults tuple.Faults
		var written []byte
		p.Parse(in, out, &faults)
		measure := func(name string, column func()) {
			b.Run(name+"/"+c.Name, func(b *testing.B) {
				for b.Loop() {
					column()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/value")
			})
		}
		measure("read", func() { p.Parse(in, out, &faults) })
		measure("write", func() {
			for row := range rows {
				if p.layout != nil {
					written = p.layout.Append(written[:0], out.Ints[row], utc)
				} else {
					written = AppendJSON(written[:0], out, row)
				}
			}
		})
	}
}
