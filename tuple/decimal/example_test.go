package decimal_test

import (
	"fmt"

	"github.com/weir/weir/tuple/decimal"
)

func Example() {
	price, rate := decimal.New(1999, 2), decimal.New(19, 2)
	fmt.Println(price.Mul(rate), price.Add(price.Mul(rate)).Round(2))
	// Output: 3.7981 23.79
}
