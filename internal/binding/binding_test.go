package binding_test

import (
	"database/sql"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/decimal"
)

type (
	colour string
	stamp  time.Time
	inner  struct{ Level int16 }
	point  struct{ X, Y int }
)

type everything struct {
	inner
	Tiny     int8
	UserID   uint64
	Ratio    float32
	Exact    float64
	Colour   colour
	Blob     []byte
	Yes      bool
	At       stamp
	Took     time.Duration
	Day      time.Time       `weir:"the day,date"`
	Price    decimal.Decimal `weir:",decimal(9,2)"`
	Raw      json.RawMessage
	Where    point
	Tags     []string
	Anything any
	Maybe    *string
	Near     *point
	Count    sql.Null[int32]
	Seen     sql.NullTime
	Skipped  chan int `weir:"-"`
}

func write[T any](t *testing.T, s binding.Struct[T], records ...T) *tuple.Batch {
	t.Helper()
	if s.Err() != nil {
		t.Fatal(s.Err())
	}
	w := s.NewWriter(nil)
	for _, record := range records {
		if err := w.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	return w.Batch()
}

// convert writes one struct and reads another from its fields.
func convert[To, From any](t *testing.T, records ...From) ([]To, error) {
	t.Helper()
	fields, err := binding.Of[From]().Results(nil)
	if err != nil {
		return nil, err
	}
	reading, err := binding.Of[To]().Find(fields)
	if err != nil {
		return nil, err
	}
	var faults tuple.Faults
	read := reading.NewReader().Read(write(t, binding.Of[From](), records...), &faults)
	if faults.Len() > 0 {
		return nil, faults.All()[0].Err
	}
	return read, nil
}

func errorOf[To, From any](t *testing.T, records ...From) error {
	t.Helper()
	_, err := convert[To](t, records...)
	return err
}

func TestEveryTypeComesBack(t *testing.T) {
	at := time.Date(1969, 7, 20, 20, 17, 40, 123456000, time.UTC)
	full := everything{
		inner{-3}, -128, math.MaxInt64, 0.5, math.Inf(-1), "red", []byte{0, 255}, true, stamp(at), time.Second, at.Truncate(24 * time.Hour),
		decimal.New(-1999, 2), json.RawMessage(`{"a":[1]}`), point{1, 2}, []string{"<a>"}, json.Number("9007199254740993"),
		new(""), &point{3, 4}, sql.Null[int32]{V: 7, Valid: true}, sql.NullTime{Time: at, Valid: true}, nil,
	}
	empty := everything{Price: decimal.New(0, 2)}
	want := []everything{full, empty, full, {Price: empty.Price, Blob: []byte{}, Tags: []string{}}}
	got, err := convert[everything](t, want...)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	fields, _ := binding.Of[everything]().Results(nil)
	const declared = `"level" int, "tiny" int, "user_id" int, "ratio" float, "exact" float, "colour" string, "blob" bytes, "yes" bool, ` +
		`"at" time, "took" int, "the day" date, "price" decimal(9,2), "raw" json, "where" json, "tags" json, "anything" json, ` +
		`"maybe" string, "near" json, "count" int, "seen" time`
	if fields.String() != declared {
		t.Errorf("the fields are %s", fields)
	}
}

func TestNames(t *testing.T) {
	type names struct{ IP, UserID, HTTPStatus, URLs, IPv4, SHA256Sum, Größe int }
	fields, _ := binding.Of[names]().Results(tuple.Fields{{Name: "User Id"}})
	if got := strings.Join(fields.Names(), ","); got != "ip,User Id,http_status,urls,ipv4,sha256_sum,größe" {
		t.Errorf("the names are %s", got)
	}
	type written struct {
		Loose int `weir:"Unit  Price"`
		Other int `weir:"ID"`
		Exact int `weir:"id"`
	}
	got, err := convert[struct{ UnitPrice, ID int }](t, written{1, 2, 3})
	if err != nil || got[0].UnitPrice != 1 || got[0].ID != 3 {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestMistakesAndBadValues(t *testing.T) {
	type (
		number struct{ N int64 }
		twice  struct {
			A int `weir:"N "`
			B int `weir:" n"`
		}
		dated struct {
			N int `weir:",date"`
		}
		priced struct {
			N decimal.Decimal `weir:",decimal(3,1)"`
		}
		clash struct {
			number
			N int
		}
	)
	add := func(record priced) error { return binding.Of[priced]().NewWriter(nil).Add(record) }
	for want, err := range map[string]error{
		`unknown field "agnet": did you mean "agent"?`:       errorOf[struct{ Agnet string }](t, struct{ Agent string }{}),
		`has the type int, but this string needs string`:     errorOf[struct{ N string }](t, number{}),
		`both "N " and " n" match`:                           errorOf[number](t, twice{}),
		`records must be structs`:                            binding.Of[*number]().Err(),
		`has no exported member`:                             binding.Of[struct{ n int }]().Err(),
		`embeds the pointer`:                                 binding.Of[struct{ *number }]().Err(),
		`both name the field "n"`:                            binding.Of[clash]().Err(),
		`no field can hold a func()`:                         binding.Of[struct{ F []func() }]().Err(),
		`the option "date" does not suit int`:                binding.Of[dated]().Err(),
		`needs its digits and places`:                        errorOf[number](t, struct{ N decimal.Decimal }{}),
		`"128" does not fit N, whose type is int8`:           errorOf[struct{ N int8 }](t, number{128}),
		`"-1" does not fit N, whose type is uint64`:          errorOf[struct{ N uint64 }](t, number{-1}),
		`does not fit N, whose type is float32`:              errorOf[struct{ N float32 }](t, struct{ N float64 }{1e300}),
		`is null, which number.N cannot hold: make it a *in`: errorOf[number](t, struct{ N *int }{}),
		`"[\"a\"]" does not fit N`:                           errorOf[struct{ N []int }](t, struct{ N []string }{[]string{"a"}}),
		`"0.25" does not fit decimal(3,1)`:                   add(priced{decimal.New(25, 2)}),
		`"100" does not fit decimal(3,1)`:                    add(priced{decimal.New(100, 0)}),
		`is too large for an int`:                            refusal[uint64](math.MaxInt64 + 1),
		`is outside the years 1 to 9999`:                     refusal(time.Unix(math.MaxInt64/2, 0)),
		`is not JSON`:                                        refusal(json.RawMessage("{")),
		`unsupported value: NaN`:                             refusal([]float64{math.NaN()}),
		`panic: no JSON today`:                               refusal(panicker{}),
		`would lose the member hidden`:                       binding.OfState[struct{ all []struct{ hidden int } }]().Err(),
		`cannot hold an interface`:                           binding.OfState[struct{ all map[string]any }]().Err(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

type panicker struct{}

func (panicker) MarshalJSON() ([]byte, error) { panic("no JSON today") }

func refusal[V any](value V) error {
	return binding.Of[struct{ V V }]().NewWriter(nil).Add(struct{ V V }{value})
}

func TestADateIsTheDayInItsOwnZone(t *testing.T) {
	type day struct {
		Day time.Time `weir:",date"`
	}
	late := time.Date(1960, 3, 1, 23, 30, 0, 0, time.FixedZone("west", -8*3600))
	got, err := convert[struct{ Day time.Time }](t, day{late})
	if err != nil || got[0].Day != time.Date(1960, 3, 1, 0, 0, 0, 0, time.UTC) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestAStateComesBackWhole(t *testing.T) {
	type state struct {
		bits   uint64
		total  decimal.Decimal
		counts [3]float64
		nested struct{ name string }
		seen   map[string]int
		huge   *big.Int
	}
	want := state{math.MaxUint64, decimal.New(5, 30), [3]float64{1, math.Inf(1)}, struct{ name string }{"x"}, map[string]int{"a": 1}, big.NewInt(7)}
	declared := binding.OfState[state]()
	var faults tuple.Faults
	if got := declared.InOrder().NewReader().Read(write(t, declared, want), &faults); !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

type pointing struct {
	Text string
	Blob []byte
	N    *int
}

func TestAWriterCopiesWhatMayChange(t *testing.T) {
	w, blob, n := binding.Of[pointing]().NewWriter(nil), []byte{0}, 0
	for n = range 3 {
		blob[0] = byte(n)
		if err := w.Add(pointing{Blob: blob, N: &n}); err != nil {
			t.Fatal(err)
		}
	}
	if b := w.Batch(); b.Columns[1].Strings[1] != "\x01" || b.Columns[2].Ints[1] != 1 {
		t.Errorf("got %q and %v", b.Columns[1].Strings, b.Columns[2].Ints)
	}
}

func TestWhatWasReadCanBeKept(t *testing.T) {
	declared := binding.Of[pointing]()
	reader, buffer := declared.InOrder().NewReader(), make([]byte, 700)
	var kept []pointing
	var faults tuple.Faults
	for i := range 2000 {
		buffer[0] = byte(i)
		record := pointing{tuple.View(buffer), buffer, &i}
		kept = append(kept, reader.Read(write(t, declared, record, record), &faults)...)
		_ = append(kept[2*i].Blob, ^buffer[0])
	}
	runtime.GC()
	for at, record := range kept {
		if i := at / 2; record.Text[0] != byte(i) || record.Blob[0] != byte(i) || *record.N != i {
			t.Fatalf("record %d has changed", at)
		}
	}
}

func TestDescribeShowsEqualValuesAlike(t *testing.T) {
	type record struct {
		At    time.Time
		Price decimal.Decimal
		Note  *string
		N     uint8
		Tags  []string
	}
	at := time.Date(2026, 3, 1, 9, 30, 0, 0, time.FixedZone("east", 3600))
	got := binding.Of[record]().Describe(record{at, decimal.New(150, 2), nil, 17, []string{"a"}})
	if want := `{at: 2026-03-01T08:30:00Z, price: 1.5, note: null, n: 17, tags: ["a"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStringsAreCopiedWhereverTheyLie(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	declared := binding.Of[struct{ S *string }]()
	reader, buffer := declared.InOrder().NewReader(), make([]byte, 1<<16)
	for range 200 {
		for i := range buffer {
			buffer[i] = byte(random.Uint32())
		}
		b, at := tuple.NewBatch(tuple.Fields{{Type: tuple.String}}, nil), 10
		b.Reset(random.IntN(300))
		column, want := b.Columns[0], make([]*string, b.Len)
		for row := range b.Len {
			size := []int{0, 5, 32, 48, 48, 150}[random.IntN(6)]
			if column.Strings[row] = tuple.View(buffer[at : at+size]); size == 48 {
				column.Strings[row] = strings.Clone(column.Strings[row]) // These tend to be neighbours on the heap.
			}
			if at = max(0, at+size+random.IntN(5)-1); random.IntN(9) == 0 {
				column.SetNull(row)
			} else {
				want[row] = new(string([]byte(column.Strings[row])))
			}
		}
		got := reader.Read(b, &tuple.Faults{})
		clear(buffer)
		for row := range got {
			if !reflect.DeepEqual(got[row].S, want[row]) {
				t.Fatalf("row %d differs", row)
			}
		}
	}
}
