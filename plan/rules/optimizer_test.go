package rules_test

// The clicks are enough for the order of joins to matter.
func init() {
	dataSources["clicks"] = "{path: testdata/data/clicks.csv, fields: {user: int, product: int}}"
}
