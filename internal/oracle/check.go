package oracle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/proof"
)

var (
	casesFlag = flag.Int("oracle.cases", 0, "how many random flows to check, in place of each test's own number")
	firstFlag = flag.Uint64("oracle.first", 0, "the seed of the first random flow")
)

// Checker runs cases as flows, and compares them with the interpreter.
type Checker struct {
	// Cases is how many seeds Test checks: a quarter of that with -short, or else -oracle.cases.
	Cases int
	// Runs is how many settings Test tries for each. The default is 3.
	Runs int
	// Generate makes the case of a seed. The default is [Generate].
	Generate func(seed uint64) *Case
	// Options come after those of the case and its settings, and so override them.
	Options []weir.Option
	// Planned, if set, sees each plan.
	Planned func(*plan.Plan)
	// Run runs a flow, whose proof has been verified. The default is the flow's own Run.
	// It must return the flow's failure, which many cases expect. To report a fault of its own it returns a [*Mismatch].
	Run func(ctx context.Context, flow *weir.Flow) error
}

// Check runs a case once. It returns a [*Mismatch] if the result is not the expected one.
func (k Checker) Check(ctx context.Context, c *Case, want *Expected, s Settings) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	bound := c.Bind(s)
	flow, err := weir.Bind(slices.Concat(bound.Options, k.Options)...)
	if err == nil {
		err = k.checkProof(ctx, flow)
	}
	if err == nil && k.Run != nil {
		err = k.Run(ctx, flow)
	} else if err == nil {
		_, err = flow.Run(ctx)
	}
	if kindOf(err) != "" {
		return err
	}
	return want.Compare(bound, err)
}

// checkProof plans a flow, and replays the proof as it would be read from a file.
func (k Checker) checkProof(ctx context.Context, flow *weir.Flow) error {
	planned, err := flow.Plan(ctx)
	if err != nil {
		return err
	}
	if k.Planned != nil {
		k.Planned(planned)
	}
	var stored bytes.Buffer
	if err := proof.Of(planned).Write(&stored); err != nil {
		return mismatch("proof not written", "%v", err)
	}
	claimed, err := proof.Read(&stored)
	if err == nil {
		_, err = flow.Verify(ctx, claimed)
	}
	if err != nil {
		return mismatch("proof refused", "%v", err)
	}
	return nil
}

func kindOf(err error) string {
	if m, is := errors.AsType[*Mismatch](err); is {
		return m.Kind
	}
	return ""
}

// Test checks random cases, each as a subtest that is named by its seed. It stops after a few failures.
func (k Checker) Test(t *testing.T) {
	const mostFailures = 5
	if testing.Short() {
		k.Cases = (k.Cases + 3) / 4
	}
	if k.Generate == nil {
		k.Generate = Generate
	}
	k.Options = append([]weir.Option{weir.Temp(t.TempDir())}, k.Options...)
	failures := 0
	for i := 0; i < cmp.Or(*casesFlag, k.Cases) && failures < mostFailures; i++ {
		seed := *firstFlag + uint64(i)
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { k.TestCase(t, k.Generate(seed), settingsFor(seed, cmp.Or(k.Runs, 3))...) }) {
			failures++
		}
	}
}

// TestCase checks one case with each of some settings, and shows a failure as small as it can be made.
func (k Checker) TestCase(t testing.TB, c *Case, settings ...Settings) {
	t.Helper()
	want, err := c.Interpret()
	if err != nil {
		t.Fatalf("%v\n%s", err, c)
	}
	for _, s := range settings {
		failure := k.Check(t.Context(), c, want, s)
		if failure == nil {
			continue
		}
		kind, deadline := kindOf(failure), time.Now().Add(30*time.Second)
		small := Shrink(c, func(smaller *Case, want *Expected) bool {
			if time.Now().After(deadline) {
				return false
			}
			err := k.Check(t.Context(), smaller, want, s)
			if kindOf(err) == kind {
				failure = err
			}
			return kindOf(err) == kind
		})
		t.Fatalf("%v\nwith %+v\n%s", failure, s, small)
	}
}
