package scheme

import "context"

// Portable is a Scheme that can hand what it has learnt of some files to the tasks of a cluster.
// With any other, each task opens the first file again, and reads whole files.
type Portable interface {
	// Export encodes a Layout of this scheme.
	Export(layout Layout) []byte
	// Import undoes Export, in another process and without opening a file.
	Import(exported []byte) (Layout, error)
	// ReadsPieces reports whether its scans honour [File.Piece].
	ReadsPieces() bool
}

// Piece is some bytes of a file. However a file is cut into pieces, each record belongs to exactly one, and in order.
type Piece struct {
	Start, End int64
	// Surveyed is true if the rest is known. See [Settle].
	Surveyed bool
	// Lines counts the lines of the pieces before it.
	Lines int64
	// StartsInside and EndsInside are true if its first line, and the line after its last, go on with an earlier record.
	StartsInside, EndsInside bool
}

// Lined is a Layout of text. The lines of a piece are those that start in it.
type Lined interface {
	// SpansLines reports whether a record can have several lines. If so, a piece must be surveyed before it is read.
	// Otherwise a survey only saves counting the lines before a bad record.
	SpansLines() bool
	// SurveyPiece reads the lines of a file's Piece, with no knowledge of the others.
	SurveyPiece(ctx context.Context, file File) (Findings, error)
}

// Findings are what a survey has learnt of one piece.
type Findings struct {
	Lines int64
	// Opens is true if the lines end inside a record, given that they start outside one.
	// StaysOpen is the same, given that they start inside one.
	Opens, StaysOpen bool
}

// Settle completes all of a file's pieces, which are in order, from the findings for all but the last.
func Settle(pieces []Piece, findings []Findings) {
	pieces[0].Surveyed = true
	for i, found := range findings {
		this, next := &pieces[i], &pieces[i+1]
		this.EndsInside = this.StartsInside && found.StaysOpen || !this.StartsInside && found.Opens
		next.Surveyed, next.Lines, next.StartsInside = true, this.Lines+found.Lines, this.EndsInside
	}
}

// Learner is a Scheme that may have to read all of its files to find their fields, and can share that work out.
type Learner interface {
	// MustLearn reports whether it has to, when the tap supplies those fields.
	MustLearn(supplied []string) bool
	// Learn reads some of the files, or pieces of them.
	Learn(ctx context.Context, probe Probe) ([]byte, error)
	// Conclude is Open, given what was learnt from all of the probe's files, in order.
	Conclude(probe Probe, learnt [][]byte) (Layout, error)
}
