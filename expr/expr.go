// Package expr compiles typed expressions to kernels that work on whole batches.
package expr

// Expr is a parsed expression.
type Expr struct{}
