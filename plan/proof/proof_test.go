package proof_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/proof"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/tap/values"
)

type (
	user    struct{ User, Age int64 }
	click   struct{ User, Product int64 }
	product struct{ Product, Price int64 }
)

// flowOf joins so many clicks to a few users and products, with the clicks on the wrong side.
func flowOf(t testing.TB, clicks int64, condition string, options ...weir.Option) *weir.Flow {
	var all []click
	for i := range clicks {
		all = append(all, click{i % 3, i % 2})
	}
	joined := weir.NewPipe("users").Join(weir.NewPipe("clicks"), weir.On{By: []string{"user"}}).
		Join(weir.NewPipe("products"), weir.On{By: []string{"product"}}).Each(op.Where(condition))
	flow, err := weir.Bind(append(options,
		weir.Source("users", values.From([]user{{0, 20}, {1, 30}, {2, 40}})), weir.Source("clicks", values.From(all)),
		weir.Source("products", values.From([]product{{0, 5}, {1, 7}})), weir.Sink(joined, values.To(new([]click))))...)
	if err != nil {
		t.Fatal(err)
	}
	return flow
}

func stored(t testing.TB, flow *weir.Flow) (*plan.Plan, []byte) {
	var content bytes.Buffer
	planned, err := flow.Plan(t.Context())
	if err == nil {
		err = proof.Of(planned).Write(&content)
	}
	if err != nil {
		t.Fatal(err)
	}
	return planned, content.Bytes()
}

func read(t *testing.T, content []byte) *proof.Document {
	d, err := proof.Read(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func reordering(d *proof.Document) *plan.ProofStep {
	return &d.Steps[slices.IndexFunc(d.Steps, func(s plan.ProofStep) bool { return s.Rule == "reorder-joins" })]
}

func TestAProofHoldsForDataOfAnotherSize(t *testing.T) {
	planned, content := stored(t, flowOf(t, 5000, "age > 25"))
	claimed, small := read(t, content), flowOf(t, 1, "age > 25")
	facts := map[string]float64{}
	for _, fact := range reordering(claimed).Facts {
		facts[fact.Name] = max(facts[fact.Name], fact.Value)
	}
	if facts["records"] != 5000 || facts["cost after"] >= facts["cost before"] || reordering(claimed).Equivalence == "" {
		t.Errorf("the step does not say why it was taken: %+v", reordering(claimed))
	}
	if own, _ := stored(t, small); own.Graph.Hash() == planned.Graph.Hash() {
		t.Fatal("the size of the data makes no difference to the plan")
	}
	if proved, err := small.Verify(t.Context(), claimed); err != nil || proved.Graph.Hash() != planned.Graph.Hash() {
		t.Errorf("the proof gave another plan, or the error %v", err)
	}
}

func TestEachStepMustBeThereAndReplayToItsHash(t *testing.T) {
	flow := flowOf(t, 5000, "age > 25", weir.Platform(hadoop.Connector()))
	_, content := stored(t, flow)
	for i := range read(t, content).Steps {
		for name, spoil := range map[string]func(*plan.ProofStep){
			"hash":        func(s *plan.ProofStep) { s.Hash = strings.Repeat("0", 64) },
			"no hash":     func(s *plan.ProofStep) { s.Hash = "" },
			"rule":        func(s *plan.ProofStep) { s.Rule = "trust-me" },
			"elements":    func(s *plan.ProofStep) { s.At = append(s.At, 1) },
			"no element":  func(s *plan.ProofStep) { s.At = []plan.ID{-7} },
			"way":         func(s *plan.ProofStep) { s.With = "((1 1) 2)" },
			"equivalence": func(s *plan.ProofStep) { s.Equivalence = "A = B" },
		} {
			claimed := read(t, content)
			spoil(&claimed.Steps[i])
			_, err := flow.Verify(t.Context(), claimed)
			if wrong, is := errors.AsType[*proof.StepError](err); !is || wrong.Step != i+1 {
				t.Errorf("with a false %s in step %d: %v", name, i+1, err)
			}
		}
		without, cut := read(t, content), read(t, content)
		without.Steps, cut.Steps = slices.Delete(without.Steps, i, i+1), cut.Steps[:i]
		if _, err := flow.Verify(t.Context(), without); err == nil {
			t.Errorf("it holds without step %d", i+1)
		}
		if _, err := flow.Verify(t.Context(), cut); err == nil || !strings.Contains(err.Error(), "stops too soon") {
			t.Errorf("with only %d steps: %v", i, err)
		}
	}
}

func TestAProofMustStartFromTheFlow(t *testing.T) {
	_, content := stored(t, flowOf(t, 1, "age > 25"))
	for want, flow := range map[string]*weir.Flow{
		"`filter age > 25`":         flowOf(t, 1, "age > 26"),
		"as when traps or levels":   flowOf(t, 1, "age > 25", weir.Assertions(op.NoAssertions)),
		"which this platform lacks": flowOf(t, 1, "age > 25", weir.Platform(hadoop.Connector())),
	} {
		if _, err := flow.Verify(t.Context(), read(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOtherVersionsAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2}`: "has version 2", `{"version": 2, "steps": 7}`: "has version 2", `{}`: "no version", `[`: "not a proof",
	} {
		claimed, err := proof.Read(strings.NewReader(content))
		if err == nil {
			_, err = flowOf(t, 1, "age > 25").Verify(t.Context(), claimed)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func FuzzVerify(f *testing.F) {
	flow := flowOf(f, 5000, "age > 25")
	_, content := stored(f, flow)
	f.Add(content)
	f.Fuzz(func(t *testing.T, content []byte) {
		claimed, err := proof.Read(bytes.NewReader(content))
		if err != nil {
			return
		}
		if proved, err := flow.Verify(t.Context(), claimed); err == nil && proved.Graph.Hash() != claimed.Steps[len(claimed.Steps)-1].Hash {
			t.Error("it proved another plan than it claims")
		}
	})
}
