// Package joins finds the blocks of a graph in which joins may be taken in any order, and describes such orders.
package joins

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
)

// Set is some of a block's tables, a bit for each.
type Set uint64

// MostTables is how many a Set can hold.
const MostTables = 64

// Only returns the set of one table.
func Only(table int) Set { return 1 << table }

// Every returns the set of so many tables.
func Every(count int) Set { return 1<<count - 1 }

// Len counts the tables.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the lowest table.
func (s Set) First() int { return bits.TrailingZeros64(uint64(s)) }

// Covers reports whether s has all of another set.
func (s Set) Covers(other Set) bool { return other&^s == 0 }

// All yields the tables in order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.First()); rest &= rest - 1 {
		}
	}
}

// Tree is an order of joins: one table, or the join of two trees, of which the left streams past the right.
type Tree struct {
	Tables      Set
	Left, Right *Tree
}

// Leaf returns the tree of one table.
func Leaf(table int) *Tree { return &Tree{Tables: Only(table)} }

// Join returns the tree that joins two.
func Join(left, right *Tree) *Tree {
	return &Tree{Tables: left.Tables | right.Tables, Left: left, Right: right}
}

// Joins yields the joins of a tree, each after those that it reads.
func (t *Tree) Joins() iter.Seq[*Tree] {
	return func(yield func(*Tree) bool) { t.visit(yield) }
}

func (t *Tree) visit(yield func(*Tree) bool) bool {
	return t.Left == nil || t.Left.visit(yield) && t.Right.visit(yield) && yield(t)
}

// String numbers tables from 1, as in "((3 1) 2)".
func (t *Tree) String() string {
	if t.Left == nil {
		return strconv.Itoa(t.Tables.First() + 1)
	}
	return fmt.Sprintf("(%s %s)", t.Left, t.Right)
}

// Parse reads what [Tree.String] wrote. The tree must have each of so many tables once.
func Parse(text string, tables int) (*Tree, error) {
	if tables > MostTables || strings.Count(text, "(") != tables-1 {
		return nil, fmt.Errorf("an order of %d tables must have %d joins", tables, tables-1)
	}
	// With so many joins, a tree that covers the tables has none twice.
	if tree, _ := parse(text); tree != nil && tree.Tables == Every(tables) && tree.String() == text {
		return tree, nil
	}
	return nil, errors.New(`an order must name each table once, in a form such as "((3 1) 2)"`)
}

func parse(text string) (tree *Tree, rest string) {
	inner, isJoin := strings.CutPrefix(text, "(")
	if !isJoin {
		rest = strings.TrimLeft(text, "0123456789")
		if number, err := strconv.Atoi(text[:len(text)-len(rest)]); err == nil && number >= 1 && number <= MostTables {
			tree = Leaf(number - 1)
		}
		return tree, rest
	}
	left, rest := parse(inner)
	right, rest := parse(strings.TrimPrefix(rest, " "))
	if left == nil || right == nil {
		return nil, ""
	}
	return Join(left, right), strings.TrimPrefix(rest, ")")
}
