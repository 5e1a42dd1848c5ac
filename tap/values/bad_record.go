package values

import "encoding/json"

// BadRecord is a record of a trap: weir.Trap("*", values.To(&bad)).
type BadRecord struct {
	// Pipe is the name of the source or pipe that lost the record.
	Pipe  string
	Error string
	// Record is the raw text from a source, as a JSON string, and otherwise an object of the fields in use.
	Record json.RawMessage
	// File and Line say where a source's record starts, and are nil for others.
	File *string
	Line *int64
	// Bytes is the raw text as it was, if it is not valid UTF-8.
	Bytes []byte
}
