package expr

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/tuple"
)

var orderFields = tuple.Fields{
	{Name: "qty", Type: tuple.Int}, {Name: "price", Type: tuple.Float}, {Name: "discount", Type: tuple.Float},
	{Name: "status", Type: tuple.String}, {Name: "word", Type: tuple.String}, {Name: "at", Type: tuple.Time},
	{Name: "cost", Type: tuple.Decimal(12, 2)}, {Name: "event", Type: tuple.JSON},
}

func randomOrders(t testing.TB, random *rand.Rand) *tuple.Batch {
	oneOf := func(values ...string) func() string { return func() string { return values[random.IntN(len(values))] } }
	money := func() string { return fmt.Sprintf("%d.%02d", random.IntN(500), random.IntN(100)) }
	b := &tuple.Batch{Len: tuple.BatchSize}
	for i, next := range []func() string{
		func() string { return fmt.Sprint(1 + random.IntN(9)) }, money, oneOf(null, null, "0.1", "0.25"),
		oneOf("delivered", "delivered", "cancelled", "shipped", "open"),
		oneOf("the", "of", "a", "river", "flowing", "to", "downstream", "with", "water", "and", "it", "The"),
		func() string { return fmt.Sprintf("2026-%02d-15T%02d:30:00Z", 1+random.IntN(12), random.IntN(24)) },
		money, oneOf(`{"user":{"id":7},"tags":["a","b"]}`, `{"tags":[]}`),
	} {
		values := make([]string, b.Len)
		for row := range values {
			values[row] = next()
		}
		b.Columns = append(b.Columns, column(t, orderFields[i].Type.String(), values...))
	}
	return b
}

var common = []string{
	"qty < 5", `status != "cancelled"`, `at < date("2026-11-01") && status != "cancelled"`, `status in ["open", "shipped"]`,
	"discount ?? 0", "qty * price * (1 - (discount ?? 0))", "qty > 3 ? price / qty : discount", "round(price, 1)",
	"cost * qty + 0.05", "cost > 100", "price > discount", "round(cost, 1)", "float(qty)", "lower(word)", "upper(word)", `status + word`,
	`status contains "ed"`, `status matches "^.h"`, `replace(status, "e", "ee")`, `split(status, "e")`, "sha256(word)",
	`truncTime(at, "hour")`, `formatTime(at, "%Y-%m-%d %Hh")`, `month(at, "Europe/Berlin")`, `addTime(at, qty, "month")`,
	"int(event.user.id)", "event.tags[-1]", "string(price)", "decimal(price, 9, 2)", "cost == price",
}

func TestNoAllocationOnceWarm(t *testing.T) {
	b := randomOrders(t, rand.New(rand.NewPCG(5, 6)))
	for _, source := range common {
		evaluator := compile(t, source, orderFields).NewEvaluator()
		var faults tuple.Faults
		for range 5 {
			evaluator.Eval(b, &faults)
		}
		if allocations := testing.AllocsPerRun(3, func() { evaluator.Eval(b, &faults) }); allocations > 0 || faults.Len() > 0 {
			t.Errorf("%s: %v allocations and %d faults for a batch", source, allocations, faults.Len())
		}
	}
}

func BenchmarkEval(b *testing.B) {
	// Enough batches that the processor cannot learn their branches by heart.
	random := rand.New(rand.NewPCG(5, 6))
	batches := make([]*tuple.Batch, 24)
	for i := range batches {
		batches[i] = randomOrders(b, random)
	}
	for _, source := range common {
		b.Run(source, func(b *testing.B) {
			evaluator := compile(b, source, orderFields).NewEvaluator()
			var faults tuple.Faults
			for i := 0; b.Loop(); i++ {
				evaluator.Eval(batches[i%len(batches)], &faults)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/tuple.BatchSize, "ns/record")
		})
	}
}
