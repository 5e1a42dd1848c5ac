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
	// Bytes is text that had to be changed to go into Record, as it is not UTF-8.
	Bytes []byte
}
