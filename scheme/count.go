package scheme

// Counted is the Splits of a file that states how many records it has.
type Counted interface {
	Records() int64
}
