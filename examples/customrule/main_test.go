package main

func Example() {
	main()
	// Output: line 26: cross join (auto): its result can be huge, so join by a key
}
