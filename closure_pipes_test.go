package weir_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/weirtest"
)

// asCSV shows a pipe's fields as well as its records, with blanks between the lines.
func asCSV(t *testing.T, pipe *weir.Pipe, options ...weir.Option) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	flow, err := weir.Connect(append(options, weir.Sink(pipe, tap.Files(path, csv.Scheme())))...)
	if err == nil {
		_, err = flow.Run(t.Context())
	}
	if err != nil {
		return err.Error()
	}
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(written)), " ")
}

func TestSelectorsAroundAClosure(t *testing.T) {
	type b struct{ B int }
	type d struct{ D int }
	toB := op.Map(func(r b) (b, error) { return b{r.B * 10}, nil })
	toD := op.Map(func(r b) (d, error) { return d{r.B * 10}, nil })
	in := weir.NewPipe("in")
	grouped := in.GroupBy("c").Every(op.Sum("b", "b"), op.Count("count"))
	for _, c := range []struct {
		pipe *weir.Pipe
		want string
	}{
		{in.Each(toB), "a,b,c 1,20,3"},
		{in.Each(toD), "a,b,c,d 1,2,3,20"},
		{in.Each(toD, weir.Out(tuple.All)), "a,b,c,d 1,2,3,20"},
		{in.Each(toB, weir.Out(tuple.All)), `two fields would have the name "b": rename or drop one`},
		{in.Each(toD, weir.Out(tuple.Results)), "d 20"},
		{in.Each(toB, weir.Out(tuple.Replace)), "a,b,c 1,20,3"},
		{in.Each(toD, weir.Out(tuple.Replace)), "give it an argument's name, or choose another output"},
		{in.Each(toD, weir.Out(tuple.Swap)), "a,c,d 1,3,20"},
		{in.Each(toD, weir.In(tuple.Names("a", "b")), weir.Out(tuple.Swap)), "c,d 3,20"},
		{in.Each(toD, weir.In(tuple.Names("c"))), `unknown field "b": choose from c`},
		{in.Each(toB, weir.Out(tuple.Names("b", "a"))), "b,a 20,1"},
		{in.Each(toD, weir.Out(tuple.Positions(-1, 0))), "d,a 20,1"},
		{in.Each(op.Identity(), weir.In(tuple.Positions(-1, 1))), "c,b 3,2"},
		{in.Each(op.Identity(), weir.In(tuple.Group)), "a,b,c 1,2,3"},
		{grouped.Each(op.Identity(), weir.In(tuple.Group)), "c 3"},
		{grouped.Each(op.Identity(), weir.In(tuple.Values)), "b,count 2,1"},
		{grouped.Each(toD, weir.In(tuple.Values), weir.Out(tuple.Swap)), "c,d 3,20"},
	} {
		got := asCSV(t, c.pipe, weirtest.Input("in", []struct{ A, B, C int }{{1, 2, 3}}))
		if isMistake := strings.Contains(got, "closure_pipes_test.go:") && strings.HasSuffix(got, c.want); got != c.want && !isMistake {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSplitConcatAndNotNull(t *testing.T) {
	type row struct{ Text *string }
	input := weirtest.Input("in", []row{{new("a::b")}, {nil}, {new("::")}, {new("x")}, {new("x::y::z")}})
	split := weir.NewPipe("in").Each(op.Split("text", "::", "left", "right"))
	trap := func(bad *[]values.BadRecord) weir.Option { return weir.Trap("*", values.To(bad)) }
	var bad []values.BadRecord
	weirtest.Expect(t, split.Each(op.Set("n", "len(left)")).Each(op.Concat("text", "|", "right", "left", "n")), []row{{new("b|a|1")}, {new("||")}, {new("||0")}}, input, trap(&bad))
	wantTrapped(t, bad, map[string]string{`{"text":"x"}`: "has 1 parts, not 2", `{"text":"x::y::z"}`: "has 3 parts, not 2"})
	weirtest.Expect(t, split.Each(op.WhereNotNull()), []row{{new("a::b")}, {new("::")}}, input, trap(&bad))
	_, bad = weirtest.Trapped[row](t, weir.NewPipe("in").Each(op.AssertNotNull("text")), input)
	wantTrapped(t, bad, map[string]string{`{"text":null}`: `"text" is not null`})
}

func TestSubAssembliesSplitAndRejoinOnOneReading(t *testing.T) {
	multiples := func(of int) weir.SubAssembly {
		return func(p *weir.Pipe) *weir.Pipe {
			return p.Each(op.Filter(func(r numbered) (bool, error) { return r.N%of == 0, nil }))
		}
	}
	numbers := weir.NewPipe("numbers")
	twos, threes := numbers.Apply(multiples(2)), numbers.Apply(multiples(3))
	var merged, joined []numbered
	stats, err := runOptions(t, upTo(10), weir.BatchSize(2),
		weir.Sink(weir.Merge(twos, threes).Sort("-n"), values.To(&merged)),
		weir.Sink(twos.Join(threes, weir.On{By: []string{"n"}}).Sort("n"), values.To(&joined)))
	if err != nil || stats.Read != 10 || !slices.Equal(merged, numbersOf(9, 8, 6, 6, 4, 3, 2, 0, 0)) || !slices.Equal(joined, numbersOf(0, 6)) {
		t.Errorf("read %d, and got %v, %v and %v", stats.Read, merged, joined, err)
	}
}

type joinedSide struct {
	Key *int
	V   int
}

type joinedThree struct {
	V  *int
	BV *int `weir:"b.v"`
	CV *int `weir:"c.v"`
}

// joinByHand gives, for each key that every required side has, the product of the sides. A null key is its own.
func joinByHand(sides [3][]joinedSide, optional [3]bool) (joined []joinedThree) {
	groups := map[string]*[3][]*int{}
	for i, side := range sides {
		for _, r := range side {
			key := fmt.Sprint("null ", i, r.V)
			if r.Key != nil {
				key = fmt.Sprint(*r.Key)
			}
			if groups[key] == nil {
				groups[key] = new([3][]*int)
			}
			groups[key][i] = append(groups[key][i], &r.V)
		}
	}
	for _, group := range groups {
		for i := range group {
			if group[i] == nil && optional[i] {
				group[i] = []*int{nil}
			}
		}
		for _, a := range group[0] {
			for _, b := range group[1] {
				for _, c := range group[2] {
					joined = append(joined, joinedThree{a, b, c})
				}
			}
		}
	}
	return joined
}

func TestThreeWayJoinsWithEveryMixOfOptionalSides(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var data [3][]joinedSide
	for i := range data {
		for v := range 25 {
			if data[i] = append(data[i], joinedSide{V: v}); v > 1 {
				data[i][v].Key = new(random.IntN(24))
			}
		}
	}
	joins := map[string]func(weir.Side, ...weir.Side) *weir.Pipe{"CoGroup": weir.CoGroup, "HashJoin": weir.HashJoin}
	for name, join := range joins {
		for mix := range 32 {
			optional, isSelf, renames := [3]bool{mix&1 > 0, mix&2 > 0, mix&4 > 0}, mix&8 > 0, mix&16 > 0
			t.Run(fmt.Sprint(name, optional, " self ", isSelf, " renamed ", renames), func(t *testing.T) {
				var sides [3]weir.Side
				var inputs []weir.Option
				records := data
				for i, prefix := range []string{"", "b.", "c."} {
					sides[i] = weir.Side{Pipe: weir.NewPipe(fmt.Sprint(i)), By: []string{"key"}, Optional: optional[i], Prefix: prefix}
					if isSelf && i > 0 {
						sides[i].Pipe, records[i] = sides[0].Pipe, data[0]
					} else {
						inputs = append(inputs, weirtest.Input(fmt.Sprint(i), data[i]))
					}
				}
				if renames {
					sides[1].Pipe, sides[1].By = sides[1].Pipe.Each(op.Rename(map[string]string{"key": "id"})), []string{"id"}
				}
				weirtest.Expect(t, join(sides[0], sides[1:]...), joinByHand(records, optional), inputs...)
			})
		}
	}
}

func TestEveryAfterACoGroupAndJoinsWithNoKeys(t *testing.T) {
	input := weirtest.Input("in", []keyed{{"a", 1}, {"a", 2}, {"b", 5}})
	in := weir.NewPipe("in")
	self := weir.CoGroup(weir.Side{Pipe: in, By: []string{"key"}}, weir.Side{Pipe: in, By: []string{"key"}, Prefix: "other_"})
	weirtest.Expect(t, self.Every(op.Sum("n", "n * other_n")), []keyed{{"a", 9}, {"b", 25}}, input)
	weirtest.Expect(t, self.SortBy("-other_n", "n").Every(op.First("n", "n + 10 * other_n")), []keyed{{"a", 21}, {"b", 55}}, input)
	weirtest.Expect(t, self.SortBy("n").Every(op.MapGroups(gaps)), []keyed{{"a", 0}, {"a", 1}, {"a", 0}}, input)
	all := weir.HashJoin(weir.Side{Pipe: in}, weir.Side{Pipe: in, Prefix: "other_"})
	weirtest.Expect(t, all.GroupBy().Every(op.Count("n")), numbersOf(9), input)
}
