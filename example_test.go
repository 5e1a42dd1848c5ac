package weir_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple/decimal"
)

// connectAndRun is the end of each example.
func connectAndRun(options ...weir.Option) weir.Stats {
	flow, err := weir.Connect(options...)
	if err != nil {
		log.Fatal(err)
	}
	stats, err := flow.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	return stats
}

// Count each address's requests, from a file to a file.
func Example() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	in, out := filepath.Join(folder, "access.log"), filepath.Join(folder, "hits.csv")
	_ = os.WriteFile(in, []byte("192.0.2.7 GET /\n192.0.2.1 GET /\n192.0.2.7 GET /news\n"), 0o600)

	type request struct{ Line string }
	type visitor struct{ IP string }
	hits := weir.NewPipe("log").
		Each(op.Map(func(r request) (visitor, error) {
			ip, _, _ := strings.Cut(r.Line, " ")
			return visitor{IP: ip}, nil
		})).
		GroupBy("ip").
		Every(op.Count("hits")).
		Sort("-hits")

	connectAndRun(weir.Source("log", tap.Files(in, lines.Scheme())), weir.Sink(hits, tap.Files(out, csv.Scheme())))
	written, _ := os.ReadFile(out)
	fmt.Print(string(written))
	// Output:
	// ip,hits
	// 192.0.2.7,2
	// 192.0.2.1,1
}

// A closure can give any number of records, and slices can be sources and sinks.
func Example_flatMap() {
	type text struct{ Line string }
	type word struct{ Word string }
	counts := weir.NewPipe("text").
		Each(op.FlatMap(func(t text, emit func(word)) error {
			for w := range strings.FieldsSeq(t.Line) {
				emit(word{w})
			}
			return nil
		})).
		GroupBy("word").Every(op.Count("count")).
		Sort("-count", "word")

	var got []struct {
		Word  string
		Count int
	}
	connectAndRun(weir.Source("text", values.From([]text{{"to be or"}, {"not to be"}})), weir.Sink(counts, values.To(&got)))
	fmt.Println(got)
	// Output: [{be 2} {to 2} {not 1} {or 1}]
}

// An aggregator of your own runs before the shuffle, like the built-in ones.
func Example_aggregate() {
	type sale struct {
		Shop  string
		Units int64
		Price decimal.Decimal `weir:",decimal(9,2)"`
	}
	type takings struct {
		Takings decimal.Decimal `weir:",decimal(12,2)"`
	}
	totals := weir.NewPipe("sales").GroupBy("shop").Every(op.Aggregate(
		func(s sale) (decimal.Decimal, error) { return s.Price.Mul(decimal.New(s.Units, 0)), nil },
		decimal.Decimal.Add,
		func(sum decimal.Decimal) (takings, error) { return takings{sum}, nil },
	)).Sort("shop")

	sales := []sale{{"north", 3, decimal.New(10, 2)}, {"south", 1, decimal.New(5, 0)}, {"north", 2, decimal.New(1999, 2)}}
	connectAndRun(weir.Source("sales", values.From(sales)), weir.Sink(totals, values.ToFunc(func(t struct {
		Shop string
		takings
	}) error {
		_, err := fmt.Println(t.Shop, t.Takings)
		return err
	})))
	// Output:
	// north 40.28
	// south 5.00
}

// A buffer sees each group's records in order, however many there are.
func Example_mapGroups() {
	type click struct {
		User   string
		Minute int
	}
	type visit struct{ Start, Clicks int }
	visits := weir.NewPipe("clicks").GroupBy("user").SortBy("minute").
		Every(op.MapGroups(func(_ struct{}, clicks op.Records[click], emit func(visit)) error {
			current, latest := visit{}, 0
			for c := range clicks.All() {
				if current.Clicks > 0 && c.Minute-latest > 30 {
					emit(current)
					current = visit{}
				}
				if current.Clicks == 0 {
					current.Start = c.Minute
				}
				current.Clicks, latest = current.Clicks+1, c.Minute
			}
			emit(current)
			return nil
		})).
		Sort("user", "start")

	var got []struct {
		User          string
		Start, Clicks int
	}
	clicks := []click{{"a", 90}, {"b", 7}, {"a", 0}, {"a", 20}}
	connectAndRun(weir.Source("clicks", values.From(clicks)), weir.Sink(visits, values.To(&got)))
	fmt.Println(got)
	// Output: [{a 0 2} {a 90 1} {b 7 1}]
}

// A buffer over a co-group sees each side's own records.
func Example_mapSides() {
	type entry struct {
		Invoice string
		Cents   int
	}
	type ledger struct{ Billed, Paid op.Records[entry] }
	type balance struct{ Due int }
	unsettled := weir.CoGroup(
		weir.Side{Pipe: weir.NewPipe("bills"), By: []string{"invoice"}},
		weir.Side{Pipe: weir.NewPipe("payments"), By: []string{"invoice"}},
	).Every(op.MapSides(func(_ struct{}, l ledger, emit func(balance)) error {
		due := 0
		for e := range l.Billed.All() {
			due += e.Cents
		}
		for e := range l.Paid.All() {
			due -= e.Cents
		}
		if due != 0 {
			emit(balance{due})
		}
		return nil
	})).Sort("invoice")

	var got []struct {
		Invoice string
		Due     int
	}
	connectAndRun(
		weir.Source("bills", values.From([]entry{{"A", 500}, {"B", 300}})),
		weir.Source("payments", values.From([]entry{{"A", 200}, {"A", 300}, {"C", 50}})),
		weir.Sink(unsettled, values.To(&got)))
	fmt.Println(got)
	// Output: [{B 300} {C -50}]
}

// Each worker's closure can have a state of its own, with a clean-up and counters.
func Example_workerState() {
	type word struct{ Word string }
	type folder struct{ changed int64 }
	start := func(w op.Worker) (*folder, error) {
		f := &folder{}
		w.Defer(func() error {
			w.Count("changed", f.changed)
			return nil
		})
		return f, nil
	}
	lowered := weir.NewPipe("words").Each(op.MapWith(start, func(f *folder, w word) (word, error) {
		lower := strings.ToLower(w.Word)
		if lower != w.Word {
			f.changed++
		}
		return word{lower}, nil
	})).Sort("word")

	var got []word
	stats := connectAndRun(weir.Source("words", values.From([]word{{"Weir"}, {"dam"}})), weir.Sink(lowered, values.To(&got)))
	fmt.Println(got, stats.Counters["changed"])
	// Output: [{dam} {weir}] 1
}

// A closure's error makes its record bad, and a trap sets that aside.
func ExampleTrap() {
	type code struct{ Hex string }
	type colour struct{ RGB uint64 }
	colours := weir.NewPipe("codes").Each(op.Map(func(c code) (colour, error) {
		rgb, err := strconv.ParseUint(c.Hex, 16, 24)
		return colour{rgb}, err
	}))

	var good []colour
	var bad []values.BadRecord
	connectAndRun(
		weir.Source("codes", values.From([]code{{"0000ff"}, {"blue"}})),
		weir.Sink(colours, values.To(&good)),
		weir.Trap("codes", values.To(&bad)))
	fmt.Println(good, bad[0].Pipe, string(bad[0].Record))
	// Output: [{255}] codes {"hex":"blue"}
}
