package oracle

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/tuple"
)

var (
	fieldN, fieldX = Field("n", tuple.Int), Field("x", tuple.Float)
	takeAll        = map[string]Trap{"*": {Percent: new(int64(100))}}
)

// example passes five records through some steps.
func example(steps ...Step) *Case {
	fields := tuple.Fields{{Name: "s", Type: tuple.String}, {Name: "n", Type: tuple.Int}, {Name: "x", Type: tuple.Float}}
	return &Case{
		Sources: []Source{{Name: "in", Fields: fields, Records: []Record{
			{"s": "a", "n": int64(2), "x": 0.1}, {"s": "b", "n": int64(0), "x": math.NaN()}, {"s": "a", "n": int64(4), "x": 0.2},
			{"n": int64(4), "x": Unreadable{}}, {"s": "b", "x": math.Copysign(0, -1)},
		}}},
		Pipes: []Pipe{{Name: "out", From: []string{"in"}, Steps: steps}}, Sinks: []Sink{{From: "out"}}, Traps: takeAll,
	}
}

func TestInterpreterGivesResultsWorkedOutByHand(t *testing.T) {
	quotient, sumOfN := Set{"q", Form(tuple.Int, "div(%s, %s)", Literal(int64(8), tuple.Int), fieldN)}, Aggregate{Name: "sum", Function: "sum", Of: fieldN}
	for _, c := range []struct {
		steps []Step
		want  string
	}{
		{[]Step{Sort{[]string{"-x"}}, Keep{Names: []string{"x"}}}, `"NaN"; 0.2; 0.1; -0; in lost 1`},
		{[]Step{quotient, Keep{Names: []string{"q"}}}, `4; 2; 2; null; out lost 1`},
		{[]Step{quotient, Unique{[]string{"s"}}}, `"a"; "b"; null`},
		{[]Step{Group{Reduce, Grouping{By: []string{"s"}}, []Aggregate{sumOfN}}}, `"a" 6; "b" 0; null 4`},
		{[]Step{Group{Scan, Grouping{Sort: []string{"-n"}}, []Aggregate{{Name: "r", Function: "rank"}}}, Keep{Names: []string{"r"}}}, `1; 1; 3; 4; 5`},
		{[]Step{Keep{Names: []string{"s"}}, Join{With: "in", Kind: weir.AntiJoin, By: []string{"s"}}}, `null`},
		{[]Step{Sort{[]string{"-n"}}, Limit{N: 1}, Keep{Names: []string{"n"}}}, `4`},
		{[]Step{Sort{[]string{"-n"}}, Limit{N: 1}, Keep{Names: []string{"s"}}}, `the oracle cannot decide: the result depends on the order among ties`},
		{[]Step{Group{Reduce, Grouping{By: []string{"s"}}, []Aggregate{{Name: "t", Function: "sum", Of: fieldX}}}, Unique{}}, `the oracle cannot decide: a step depends on the last digits of a float`},
	} {
		flow := example(c.steps...)
		if got := summary(flow.Interpret()); got != c.want {
			t.Errorf("got %s, want %s for\n%s", got, c.want, flow)
		}
	}
}

func summary(e *Expected, err error) string {
	if err != nil {
		return err.Error()
	}
	parts := mapped(e.sinks[0].rows, func(r row) string {
		return strings.Join(mapped(e.sinks[0].used, func(name string) string { return toJSON(r.Record[name]) }), " ")
	})
	for _, name := range []string{"in", "out"} {
		if lost := len(e.losses[name]); lost > 0 {
			parts = append(parts, fmt.Sprint(name, " lost ", lost))
		}
	}
	return strings.Join(parts, "; ")
}

func TestEachKindOfWrongResultIsNoticed(t *testing.T) {
	c := example(Filter{Where: Form(tuple.Bool, "%s != %s", fieldN, Literal(int64(0), tuple.Int)), Assert: true},
		Group{Window, Grouping{}, []Aggregate{{Name: "mean", Function: "avg", Of: fieldX}}}, Sort{[]string{"n"}})
	want := c.mustInterpret()
	for i, damage := range []struct {
		kind string
		do   func(out, trap *memorySink) error
	}{
		{"", func(_, _ *memorySink) error { return nil }},
		{"", func(out, _ *memorySink) error { out.records[0]["mean"] = 0.15 + 1e-15; return nil }},
		{"wrong records", func(out, _ *memorySink) error { out.records[0]["mean"] = 0.15001; return nil }},
		{"wrong records", func(out, _ *memorySink) error { out.records[0]["s"] = nil; return nil }},
		{"wrong records", func(out, _ *memorySink) error { out.records[0] = out.records[1]; return nil }},
		{"wrong records", func(out, _ *memorySink) error { out.records = out.records[1:]; return nil }},
		{"wrong order", func(out, _ *memorySink) error { slices.Reverse(out.records); return nil }},
		{"wrong fields", func(out, _ *memorySink) error { out.fields = out.fields[1:]; return nil }},
		{"wrong commit", func(out, _ *memorySink) error { out.committed = false; return nil }},
		{"wrong bad records", func(_, trap *memorySink) error { trap.records = trap.records[1:]; return nil }},
		{"wrong bad records", func(_, trap *memorySink) error { trap.records = append(trap.records, trap.records[2]); return nil }},
		{"wrong bad records", func(_, trap *memorySink) error { trap.records[2]["record"] = JSON(`{"n":0}`); return nil }},
		{"wrong failure", func(_, _ *memorySink) error { return errors.New("the disk is full") }},
	} {
		bound := c.Bind(Settings{Workers: 1})
		flow, err := weir.Bind(bound.Options...)
		if err == nil {
			_, err = flow.Run(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := want.Compare(bound, damage.do(bound.sinks[0], bound.traps["*"])); kindOf(err) != damage.kind {
			t.Errorf("damage %d gave %v, want %q", i, err, damage.kind)
		}
	}
}

func TestACheckersOptionsAndRunAreUsed(t *testing.T) {
	c := example()
	c.Traps = nil
	var name string
	k := Checker{Options: []weir.Option{weir.Name("given")}, Run: func(_ context.Context, flow *weir.Flow) error {
		name = flow.Name()
		return nil
	}}
	if err := k.Check(t.Context(), c, c.mustInterpret(), Settings{}); kindOf(err) != "no failure" || name != "given" {
		t.Errorf("got %v for the flow %q", err, name)
	}
}

func TestAFailureShrinksToItsCause(t *testing.T) {
	// Without its assertions, the engine is wrong for any case in which one fails.
	k := Checker{Options: []weir.Option{weir.Assertions(0)}}
	fails := func(c *Case, want *Expected) bool {
		return kindOf(k.Check(t.Context(), c, want, Settings{Workers: 1})) == "wrong records"
	}
	for seed := range uint64(200) {
		c := GenerateSized(seed, 25)
		if before := size(c); before > 30 && fails(c, c.mustInterpret()) {
			if small := Shrink(c, fails); size(small) > 5 || !strings.Contains(small.String(), "Assert:true") {
				t.Errorf("%d records and steps became\n%s", before, small)
			}
			return
		}
	}
	t.Error("no case needed its assertions")
}

func size(c *Case) (recordsAndSteps int) {
	for _, s := range c.Sources {
		recordsAndSteps += len(s.Records)
	}
	for _, p := range c.Pipes {
		recordsAndSteps += len(p.Steps)
	}
	return recordsAndSteps
}

func TestCasesAreVariedAndRepeatable(t *testing.T) {
	const count = 300
	var all strings.Builder
	failing, empty := 0, 0
	for seed := range uint64(count) {
		c := GenerateSized(seed, 12)
		if shown := c.String(); seed < 20 && shown != GenerateSized(seed, 12).String() {
			t.Errorf("seed %d gave two cases", seed)
		}
		all.WriteString(c.String())
		if want := c.mustInterpret(); want.Fails() {
			failing++
		} else if len(want.sinks[0].rows) == 0 {
			empty++
		}
	}
	if failing < count/50 || failing > count/5 || empty > count/4 {
		t.Errorf("of %d cases, %d fail and %d give nothing", count, failing, empty)
	}
	for word := range strings.FieldsSeq(`Parse{ Tokenize{ Explode{ Unpivot{ Set{ Assert:true Assert:false Drop:true Drop:false Rename{ Cast{
		Mode:aggregate Mode:scan Mode:window Take{ Unique{ Sort{ Limit{ Sample{ Checkpoint{ union CoGroup{ Hash:true NullsMatch:true
		Kind:inner Kind:left Kind:right Kind:outer Kind:semi Kind:anti Kind:cross Kind:map Kind:flatMap Kind:filter MapGroups{ MapSides{
		count() countIf( countDistinct( sum( avg( min( max( median( quantile( stddev( first( last( list( rowNumber( rank( lag( lead( closure(
		broken unreadable`) {
		if !strings.Contains(all.String(), word) {
			t.Errorf("no case has %s", word)
		}
	}
}

func TestASampleKeepsItsShareOfKeysByItsSeed(t *testing.T) {
	const keys = 4000
	kept := func(fraction float64, seed int64) []Value {
		c := example(Sample{[]string{"n"}, fraction, seed})
		c.Sources[0].Records = nil
		for n := range int64(keys) {
			c.Sources[0].Records = append(c.Sources[0].Records, Record{"n": n})
		}
		return mapped(c.mustInterpret().sinks[0].rows, func(r row) Value { return r.Record["n"] })
	}
	for _, fraction := range []float64{0, 0.1, 0.5, 1} {
		spread := 4 * math.Sqrt(keys*fraction*(1-fraction))
		if got := len(kept(fraction, 1)); math.Abs(float64(got)-keys*fraction) > spread {
			t.Errorf("a fraction of %v kept %d of %d keys", fraction, got, keys)
		}
	}
	if slices.Equal(kept(0.5, 1), kept(0.5, 2)) {
		t.Error("two seeds kept the same keys")
	}
}
