package text

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

func TestInts(t *testing.T) {
	examples{
		"0": "0", "-0": "0", "+7": "7", "007": "7", "\t12\u00a0": "12", "3.0": "3", "-4e2": "-400", "0e99999999999999999999": "0", "": "NULL",
		"9223372036854775807": "9223372036854775807", "-9223372036854775808": "-9223372036854775808",
		"9223372036854775808": "!too large", "-9223372036854775809": "!too large", "1e99999999999999999999": "!too large",
		"2.75": "!float or decimal", "1,5": `!decimal: ","`, "1,234,567": `!thousands: ","`, "1.234.567": `!decimal: "," and thousands: "."`,
		"1.000": "!thousands", "1.500": "!thousands", "1234.000": "1234", "0.000": "0", "NULL": "!nullValues", "-": "!nullValues",
		"0x10": "!not an int", "1 2": "!not an int", "--1": "!not an int", "1e": "!not an int", ".": "!not an int", "١": "!not an int",
	}.check(t, of(tuple.Int), Marks{})
	examples{"1.000": "1"}.check(t, of(tuple.Int), Marks{Decimal: '.'})
}

func TestFloats(t *testing.T) {
	examples{
		"3.0": "3", ".1": "0.1", "5.": "5", "-0.0": "-0", "1E21": "1e+21", "1e20": "100000000000000000000", "0.0000001": "1e-7", "1e-6": "0.000001",
		"1e-100": "1e-100", "nan": "NaN", "inf": "+Inf", "-Infinity": "-Inf", "0.30000000000000004": "0.30000000000000004",
		"1e400": "!too large", "1e-400": "!close to zero", "0x1p3": "!not a float", "1_0": "!not a float", "3,50": `!decimal: ","`, "$5": "!not a float",
	}.check(t, of(tuple.Float), Marks{})
}

func TestDecimals(t *testing.T) {
	examples{
		"1.5": "1.50", "-.05": "-0.05", "999.99": "999.99", "-0": "0.00", "1.2300": "1.23", "1E-2": "0.01", "000001": "1.00",
		"1.005": "!more decimal places", "1000.00": "!3 digits before", "NaN": "!not a decimal(5,2)", "1.500": "1.50",
	}.check(t, of(tuple.Decimal(5, 2)), Marks{})
	nines := strings.Repeat("9", 38)
	examples{"-" + nines: "-" + nines, nines + "9": "!too large"}.check(t, of(tuple.Decimal(38, 0)), Marks{})
	examples{"." + nines: "0." + nines, "1e-38": "0." + strings.Repeat("0", 37) + "1", "1": "!too large"}.check(t, of(tuple.Decimal(38, 38)), Marks{})
}

func TestMarks(t *testing.T) {
	for _, typ := range []tuple.Type{tuple.Float, tuple.Decimal(12, 1)} {
		examples{
			"-12.345,6": "-12345.6", "1234,5": "1234.5", "1.234.567,5": "1234567.5", "12.34.567,5": "1234567.5", ",5": "0.5",
			"1.5": `!decimal: "."`, "1.23": "!is not", "0.123": "!is not", "1234.567": "!is not", ".123": "!is not", "1..234": "!groups of three",
			"1.234.56": "!groups of three", "123.45.678": "!groups of three", "1.234.56.789": "!groups of three", "1,234.5": "!is not", "1.234.": "!is not",
		}.check(t, of(typ), Marks{Decimal: ',', Thousands: '.'})
	}
	examples{"1 234": "1234", "1\u202f234\u00a0567": "1234567", "1 23": "!is not"}.check(t, of(tuple.Int), Marks{Thousands: ' '})
	examples{"1,5": "1.5", "1.5": `!decimal: "."`}.check(t, of(tuple.Float), Marks{Decimal: ','})
}

var plainNumeral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// checkNumeral compares the readers of numbers with strconv and math/big.
func checkNumeral(t testing.TB, s string, typ tuple.Type) {
	for _, m := range []Marks{{}, {Decimal: ',', Thousands: '.'}, {Thousands: ' '}} {
		for _, typ := range []tuple.Type{tuple.Int, tuple.Float, typ} {
			_, _ = convert(t, mustParser(t, of(typ), m), s)
		}
	}
	asInt, notInt := Marks{}.readInt(trim(s))
	asFloat, notFloat := Marks{}.readFloat(trim(s))
	asDecimal, decimalErr := ParseDecimal(s, typ)
	s = strings.TrimSpace(s)
	parts := plainNumeral.FindStringSubmatch(s)
	if parts == nil {
		if notInt == "" || decimalErr == nil || notFloat == "" && !math.IsNaN(asFloat) && !math.IsInf(asFloat, 0) {
			t.Fatalf("%q is taken for a number", s)
		}
		return
	}
	if len(parts[2]) > 5 { // too large for math/big to be quick
		return
	}
	exact, _ := new(big.Rat).SetString(s)
	wantFloat, err := strconv.ParseFloat(s, 64)
	if fits := err == nil && (wantFloat != 0 || exact.Sign() == 0); fits != (notFloat == "") || fits && math.Float64bits(asFloat) != math.Float64bits(wantFloat) {
		t.Fatalf("%q as a float gives %v and %v", s, asFloat, notFloat)
	}
	if notInt == unclearPoint {
		return
	}
	if fits := exact.IsInt() && exact.Num().IsInt64(); fits != (notInt == "") || fits && asInt != exact.Num().Int64() {
		t.Fatalf("%q as an int gives %v and %v", s, asInt, notInt)
	}
	exact.Mul(exact, new(big.Rat).SetInt(tuple.Pow10(typ.Scale).Big()))
	if fits := exact.IsInt() && exact.Num().CmpAbs(tuple.Pow10(typ.Precision).Big()) < 0; fits != (decimalErr == nil) || fits && asDecimal.Big().Cmp(exact.Num()) != 0 {
		t.Fatalf("%q as %s gives %v and %v", s, typ, asDecimal.Big(), decimalErr)
	}
}

// checkWriting compares the writers of numbers with strconv, encoding/json and math/big.
func checkWriting(t testing.TB, r *rand.Rand) {
	v := int64(r.Uint64()) >> r.IntN(64)
	if got := string(AppendInt([]byte("x"), v)); got != "x"+strconv.FormatInt(v, 10) {
		t.Fatalf("%d is written as %s", v, got)
	}
	short := float64(v) / math.Pow10(r.IntN(12))
	for _, f := range []float64{short, math.Nextafter(short, 0), math.Nextafter(short, 1e30), math.Float64frombits(r.Uint64())} {
		if want, err := json.Marshal(f); err == nil && string(AppendFloat([]byte("x"), f)) != "x"+string(want) {
			t.Fatalf("%s is written as %s", want, AppendFloat(nil, f))
		}
	}
	scale := uint8(r.IntN(1 + r.IntN(39)))
	for _, digits := range []tuple.Int128{tuple.Int128Of(v), {Hi: v, Lo: r.Uint64()}} {
		want := new(big.Rat).SetFrac(digits.Big(), tuple.Pow10(scale).Big()).FloatString(int(scale))
		if got := string(AppendDecimal([]byte("x"), digits, scale)); got != "x"+want {
			t.Fatalf("%s is written as %s", want, got)
		}
	}
}

func checkQuoting(t testing.TB, s string) {
	var back string
	if quoted := AppendQuoted(nil, s); json.Unmarshal(quoted, &back) != nil || back != string([]rune(s)) || string(quoted) != string([]rune(string(quoted))) {
		t.Fatalf("%q is quoted as %s", s, quoted)
	}
}

func randomText(r *rand.Rand, alphabet string, most int) string {
	s := make([]byte, r.IntN(1+r.IntN(most)))
	for i := range s {
		s[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(s)
}

func checkRandomNumbers(t testing.TB, r *rand.Rand, s string) {
	precision := 1 + r.IntN(38)
	typ := tuple.Decimal(uint8(precision), uint8(r.IntN(1+r.IntN(precision+1))))
	checkNumeral(t, s, typ)
	checkNumeral(t, randomText(r, "-", 3)+randomText(r, "00123456789", 24)+randomText(r, "....,e:/\xb0", 4)+randomText(r, "000123456789", 20), typ)
	// An odd number of 54 bits lies halfway between two floats.
	checkNumeral(t, strconv.FormatUint(1<<53|r.Uint64()>>11|1, 10)+[]string{"", ".0", ".001"}[r.IntN(3)], typ)
	checkNumeral(t, strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(20)-4), 'f', -1, 64), typ)
	checkWriting(t, r)
}

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 700 {
		checkRandomNumbers(t, r, randomText(r, "0019.,-+e ", 10))
		checkQuoting(t, randomText(r, "abcdefgh !#\"\\\n\x00\x1f\x7fé", 30))
	}
}

func TestDigitsOfEveryHalfWord(t *testing.T) {
	for v := range uint64(10000) {
		for _, v := range []uint64{v, v * 10000, v*10000 + 9999} {
			if w := digitsOf(v); nonDigits(w) != 0 || valueOf(w) != v {
				t.Fatalf("%d has the digits %x", v, w)
			}
		}
	}
}

func TestAppendJSON(t *testing.T) {
	for want, c := range map[string]*tuple.Column{
		`"a\"\u0001<é"`:          stringColumn("a\"\x01<é"),
		`null`:                   {Type: tuple.Int, Ints: []int64{1}, Nulls: []bool{true}},
		`1.5`:                    {Type: tuple.Float, Floats: []float64{1.5}},
		`"-Inf"`:                 {Type: tuple.Float, Floats: []float64{math.Inf(-1)}},
		`0.50`:                   {Type: tuple.Decimal(3, 2), Decimals: []tuple.Int128{{Lo: 50}}},
		`true`:                   {Type: tuple.Bool, Bools: []bool{true}},
		`"1969-12-31"`:           {Type: tuple.Date, Ints: []int64{-1}},
		`"1970-01-01T00:00:00Z"`: {Type: tuple.Time, Ints: []int64{0}},
		`"AP8="`:                 {Type: tuple.Bytes, Strings: []string{"\x00\xff"}},
		`{"a":1}`:                {Type: tuple.JSON, Strings: []string{`{"a":1}`}},
	} {
		if got := string(AppendJSON(nil, c, 0)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
