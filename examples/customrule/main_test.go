package main

func Example() {
	main()
	// Output: line 26: cross join by [] (auto): its result can be huge, so join by a key
}
