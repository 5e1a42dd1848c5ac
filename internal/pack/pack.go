// Package pack encodes the values that a driver and its workers send each other. Unlike JSON, it keeps text that is
// not UTF-8, as a file's name may be.
package pack

import (
	"bytes"
	"encoding/gob"
	"fmt"
)

// Bytes encodes a value of plain data. Any other is a mistake in the program.
func Bytes[T any](value T) []byte {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

// Value undoes Bytes.
func Value[T any](encoded []byte) (value T, err error) {
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&value); err != nil {
		return value, fmt.Errorf("a message between the driver and a worker is damaged, or they are different builds: %w", err)
	}
	return value, nil
}
