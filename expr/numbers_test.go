package expr

import "testing"

const (
	greatestInt = "int 9223372036854775807"
	leastInt    = "int -9223372036854775808"
	nines       = "99999999999999999999999999999999999999"
)

func TestIntArithmetic(t *testing.T) {
	check(t,
		ex("a + b * 2 - 1", "int 10", "int 7", "int 2"),
		ex("a / b", "float 3.5", "int 7", "int 2"),
		ex("a % b", "int -1", "int -7", "int 2"),
		ex("div(a, b)", "int -3", "int -7", "int 2"),
		ex("-a", "int -7", "int 7"),
		ex("+a", "int 7", "int 7"),
		ex("abs(a)", "int 7", "int -7"),
		ex("a * 0.5", "float 3.5", "int 7"),
		ex("a + nil", "int <null>", "int 7"),
		ex("a / b", "float <null>", "int <null>", "int 0"),
		ex("a % -1", "int 0", leastInt),
		ex("a * b", leastInt, "int -4294967296", "int 2147483648"),
		ex("a + 1", "bad: a + 1: overflow: the result does not fit an int, where a is 9223372036854775807", greatestInt),
		ex("a - 1", "bad: overflow", leastInt),
		ex("a * b", "bad: overflow", "int 4294967296", "int 2147483648"),
		ex("a * -1", "bad: overflow", leastInt),
		ex("-a", "bad: overflow", leastInt),
		ex("abs(a)", "bad: overflow", leastInt),
		ex("div(a, -1)", "bad: overflow", leastInt),
		ex("a / b", "bad: a / b: division by zero, where a is 6 and b is 0", "int 6", "int 0"),
		ex("a % b", "bad: division by zero", "int 6", "int 0"),
		ex("div(a, b)", "bad: division by zero", "int 6", "int 0"),
		ex("1 / 0", "bad: division by zero"),
	)
}

func TestFloatArithmetic(t *testing.T) {
	check(t,
		ex("a + b", "float 0.30000000000000004", "float 0.1", "float 0.2"),
		ex("a * b", "float 3", "float 1.5", "decimal(3,1) 2.0"),
		ex("a % 2", "float -1.5", "float -5.5"),
		ex("div(a, 2)", "float -2", "float -5.5"),
		ex("div(a, 0.1)", "float 9", "float 1"), // the float 0.1 is a little more than a tenth
		ex("div(a, 2)", "float 0", "float -1"),
		ex("-a", "float 0", "float 0"),
		ex("abs(a)", "float 2.5", "float -2.5"),
		ex("a + 1", "float +Inf", "float +Inf"),
		ex("a * 2", "float NaN", "float NaN"),
		ex("sqrt(a)", "float 3", "int 9"),
		ex("log(a)", "float 0", "decimal(3,1) 1"),
		ex("pow(a, 3)", "float -8", "int -2"),
		ex("a ** 2 + a ^ 2", "float 18", "int 3"),
		ex("a + a", "bad: overflow", "float 1.7e308"),
		ex("-a - a", "bad: overflow", "float 1.7e308"),
		ex("a * a", "bad: overflow", "float 1e200"),
		ex("a / 1e-200", "bad: overflow", "float 1e200"),
		ex("a / a", "bad: division by zero", "float 0"),
		ex("1 % a", "bad: division by zero", "float -0"),
		ex("sqrt(a)", "bad: no square root, where a is -1", "float -1"),
		ex("log(a)", "bad: out of range", "int 0"),
		ex("pow(a, 0.5)", "bad: out of range", "int -1"),
		ex("pow(a, -1)", "bad: division by zero", "int 0"),
		ex("pow(a, 400)", "bad: overflow", "int 10"),
	)
}

func TestDecimalArithmetic(t *testing.T) {
	const price = "decimal(5,2) -2.25"
	check(t,
		ex("a + b", "decimal(38,3) -2.248", price, "decimal(4,3) 0.002"),
		ex("a - 1", "decimal(38,2) -3.25", price),
		ex("a * 0.05", "decimal(38,4) -0.1125", price),
		ex("-0.050 * a", "decimal(38,5) 0.11250", price),
		ex(`len("é") * a * 1_0.5`, "decimal(38,3) -23.625", price),
		ex("a * 1.5e3", "decimal(38,2) -3375.00", price),
		ex("a + 15e-4", "decimal(38,4) -2.2485", price),
		ex("a + 1e-50", "float -2.25", price),
		ex("a % 0.4", "decimal(38,2) -0.25", price),
		ex("div(a, 0.4)", "decimal(38,0) -5", price),
		ex("a / 4", "float -0.5625", price),
		ex("abs(a)", "decimal(5,2) 2.25", price),
		ex("-a", "decimal(5,2) 2.25", price),
		ex("a + 0.2 == 0.3", "bool true", "decimal(5,2) 0.1"),
		ex("a * b + 1", "decimal(38,2) 2469135780246913578025.68", "decimal(24,2) 1234567890123456789012.34", "int 2"),
		// An operand passes 128 bits on its way to the common scale.
		ex("a - b", "decimal(38,1) 8"+nines[:36]+".1", "decimal(38,0) 18"+nines[:36], "decimal(38,1) "+nines[:37]+".9"),
		ex("a % 0.7", "decimal(38,1) 0.3", "decimal(38,0) "+nines),
		ex("a + 1", "bad: more than 38 digits", "decimal(38,0) "+nines),
		ex("a * a", "bad: more than 38 digits", "decimal(20,0) 10000000000000000000"),
		ex("a % 0.0", "bad: division by zero, where a is -2.25", price),
	)
}

func TestRounding(t *testing.T) {
	check(t,
		ex("round(a)", "float 3", "float 2.5"),
		ex("round(a)", "float -3", "float -2.5"),
		ex("round(a)", "float 0", "float -0.4"),
		ex("round(a, 2)", "float 1.13", "float 1.125"),
		ex("round(a, 2)", "float 1.01", "float 1.005"),
		ex("round(a, 2)", "float -2.68", "float -2.675"),
		ex("round(a, 2)", "float 1e+300", "float 1e300"),
		ex("round(a, 2)", "float NaN", "float NaN"),
		ex("round(a, b)", "float 1300", "float 1250", "int -2"),
		ex("round(a, b)", "float 0.1", "float 0.1", greatestInt),
		ex("round(a, b)", "float 0", "float 0.1", leastInt),
		ex("round(a, -308)", "bad: overflow", "float 1.7e308"),
		ex("round(a, 2)", "int 7", "int 7"),
		ex("round(a, -1)", "int -20", "int -15"),
		ex("round(a, -1)", "bad: overflow", greatestInt),
		ex("round(a, 1)", "decimal(38,1) -2.3", "decimal(5,2) -2.25"),
		ex("round(a, 4)", "decimal(38,4) -2.2500", "decimal(5,2) -2.25"),
		ex("round(a, -2)", "decimal(38,0) 1000", "decimal(5,2) 950"),
		ex("round(a)", "decimal(38,0) 1", "decimal(38,38) 0."+nines),
		ex("round(a, 1)", "bad: overflow", "decimal(38,0) "+nines),
		ex("floor(a)", "float -3", "float -2.5"),
		ex("ceil(a)", "float 0", "float -0.5"),
		ex("floor(a) + ceil(a)", "int 14", "int 7"),
		ex("floor(a)", "decimal(38,0) -3", "decimal(5,2) -2.01"),
		ex("ceil(a)", "decimal(38,0) 3", "decimal(5,2) 2.01"),
		ex("ceil(a)", "decimal(38,0) 2", "decimal(5,2) 2"),
	)
}
