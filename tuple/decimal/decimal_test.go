package decimal_test

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/tuple/decimal"
)

func parse(t *testing.T, s string) decimal.Decimal {
	t.Helper()
	d, err := decimal.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestArithmeticAgreesWithFractions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	next := func() decimal.Decimal { return decimal.New(random.Int64()>>random.IntN(63)-50, uint8(random.IntN(12))) }
	for range 5000 {
		a, b, places := next(), next(), random.IntN(14)
		rounded, _ := new(big.Rat).SetString(a.Rat().FloatString(places))
		for name, pair := range map[string][2]*big.Rat{
			"sum":        {a.Add(b).Rat(), new(big.Rat).Add(a.Rat(), b.Rat())},
			"difference": {a.Sub(b).Rat(), new(big.Rat).Sub(a.Rat(), b.Rat())},
			"product":    {a.Mul(b).Rat(), new(big.Rat).Mul(a.Rat(), b.Rat())},
			"rounding":   {a.Round(uint8(places)).Rat(), rounded},
		} {
			if pair[0].Cmp(pair[1]) != 0 {
				t.Fatalf("the %s of %s and %s (%d places) is %s, want %s", name, a, b, places, pair[0], pair[1])
			}
		}
		if a.Cmp(b) != a.Rat().Cmp(b.Rat()) || parse(t, a.String()) != a {
			t.Fatalf("%s compares wrongly with %s, or does not read back", a, b)
		}
	}
}

func TestOverflowPanics(t *testing.T) {
	most := parse(t, strings.Repeat("9", 38))
	if most.Cmp(decimal.New(5, 30)) != 1 {
		t.Error("numbers of very different places compare wrongly")
	}
	for name, compute := range map[string]func(){
		"sum":     func() { most.Add(decimal.New(1, 0)) },
		"places":  func() { most.Round(1) },
		"product": func() { most.Mul(most) },
		"scale":   func() { decimal.New(1, 20).Mul(decimal.New(1, 20)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if got := recover(); got != any(decimal.ErrOverflow) {
					t.Errorf("panicked with %v", got)
				}
			}()
			compute()
		})
	}
}

func TestParse(t *testing.T) {
	for written, want := range map[string]string{"1.50": "1.50", " -0.07 ": "-0.07", "12": "12", "1e3": "1000", "1.5e2": "150", "25e-4": "0.0025", "1.25E-1": "0.125"} {
		if got := parse(t, written).String(); got != want {
			t.Errorf("%q is %s, want %s", written, got, want)
		}
	}
	for _, written := range []string{"", "x", "1.2.3", "1e-50", "1e99", strings.Repeat("9", 39), "0." + strings.Repeat("1", 39)} {
		if d, err := decimal.Parse(written); err == nil {
			t.Errorf("%q was read as %s", written, d)
		}
	}
}

func TestJSON(t *testing.T) {
	var read []decimal.Decimal
	if err := json.Unmarshal([]byte(`[12345678901234567890.10, "2.5", null]`), &read); err != nil {
		t.Fatal(err)
	}
	if written, _ := json.Marshal(read); string(written) != "[12345678901234567890.10,2.5,0]" {
		t.Errorf("got %s", written)
	}
}
