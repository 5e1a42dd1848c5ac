package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/internal/suggest"
)

// flagFunc is a flag that hands each of its values to a function.
type flagFunc func(string) error

func (f flagFunc) Set(value string) error { return f(value) }
func (flagFunc) String() string           { return "" }
func (flagFunc) Type() string             { return "string" }

func sizeFlag(bytes *int64) flagFunc {
	return func(value string) (err error) {
		*bytes, err = flowfile.ParseSize(value)
		return err
	}
}

func pairsFlag(values map[string]string) flagFunc {
	return func(pair string) error {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return errors.New("write NAME=VALUE")
		}
		values[name] = value
		return nil
	}
}

func countFlag(count *int, most int) flagFunc {
	return func(value string) (err error) {
		if *count, err = strconv.Atoi(value); err != nil || *count < 1 || *count > most {
			return fmt.Errorf("give a whole number from 1 to %d", most)
		}
		return nil
	}
}

func choiceFlag[T any](chosen *T, choices map[string]T) flagFunc {
	return func(name string) error {
		choice, known := choices[name]
		if !known {
			return suggest.Unknown("choice", name, slices.Sorted(maps.Keys(choices)))
		}
		*chosen = choice
		return nil
	}
}
