package main

func Example() {
	main()
	// Output:
	// 2024 2
	// 2025 1
	// 2026 3
}
