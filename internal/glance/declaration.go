package glance

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weir/weir/tuple"
)

var yamlKeywords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}

// firstWord returns the first letter of some text, and the letters, digits and signs of a set that follow it.
// It is "" if YAML would take that for something else.
func firstWord(text, signs string) string {
	word := strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if end := strings.IndexFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(signs, r)
	}); end >= 0 {
		word = word[:end]
	}
	if slices.Contains(yamlKeywords, strings.ToLower(word)) {
		return ""
	}
	return word
}

// Name is for the source, after the last part of its path that has a word before any dot.
func (s Source) Name() string {
	for rest := s.Path; rest != path.Dir(rest); rest = path.Dir(rest) {
		stem, _, _ := strings.Cut(path.Base(rest), ".")
		if word := firstWord(stem, "_"); word != "" {
			return strings.TrimRight(word, "_")
		}
	}
	return "data"
}

// scalar writes text so that a flow file reads it back as it is.
func scalar(text string) string {
	if text != "" && firstWord(text, "_./-") == text {
		return text
	}
	return strconv.Quote(strings.ReplaceAll(text, "${", "$${"))
}

func list(words []string) string {
	scalars := make([]string, len(words))
	for i, word := range words {
		scalars[i] = scalar(word)
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

// declaration is the source's entry in a flow file.
func (s Source) declaration(written notation, fields []suggestion) string {
	options := map[string]string{}
	if len(written.NullValues) > 0 {
		options["nullValues"] = list(written.NullValues)
	}
	if written.Decimal != 0 {
		options["decimal"] = scalar(string(written.Decimal))
	}
	if written.Thousands != 0 {
		options["thousands"] = scalar(string(written.Thousands))
	}
	for name, value := range s.Options {
		if options[name] = scalar(value); value == "true" || value == "false" || name == "skip" && strings.Trim(value, "0123456789") == "" {
			options[name] = value
		}
	}
	out := fmt.Sprintf("  %s:\n    path: %s\n", s.Name(), scalar(s.Path))
	for _, name := range slices.Sorted(maps.Keys(options)) {
		out += fmt.Sprintf("    %s: %s\n", scalar(name), options[name])
	}
	if len(fields) > 0 {
		out += "    fields:\n"
	}
	for _, f := range fields {
		out += fmt.Sprintf("      %s: %s\n", scalar(f.Name), f.spelling())
	}
	return out
}

func (s suggestion) spelling() string {
	switch {
	case s.Format != "":
		return fmt.Sprintf("{type: %s, format: %s}", s.Type, scalar(s.Format))
	case s.Doubt != "":
		return fmt.Sprintf("%s  # %s", s.Type, s.Doubt)
	}
	return s.Type.String()
}

const mostDeclared = 10_000

// Declaration returns the sources section of a flow file that reads the data.
func (s *Sample) Declaration() string {
	fields, written := s.suggestions()
	// A flow file has a limit. Only JSON Lines leaves out what is not declared, and it never has so many fields.
	if len(fields) > mostDeclared {
		fields = slices.DeleteFunc(fields, func(f suggestion) bool { return f.Type == tuple.String })
		fields = fields[:min(len(fields), mostDeclared)]
	}
	return "sources:\n" + s.declaration(written, fields)
}

func (s *Sample) suggestions() ([]suggestion, notation) {
	switch s.format {
	case "csv", "tsv":
		return s.suggestForText(s.Options)
	case "jsonl", "parquet", "sequencefile":
		return s.suggestForTyped(), notation{}
	}
	return nil, notation{}
}
