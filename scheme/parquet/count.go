package parquet

// Records implements [scheme.Counted].
func (g *groups) Records() (count int64) {
	for _, group := range g.all {
		count += group.NumRows
	}
	return count
}
