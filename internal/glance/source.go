package glance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
)

// Source is some data, and the options of a flow file's source that read it.
type Source struct {
	Path    string
	Options map[string]string
}

// Sample is the start of a Source.
type Sample struct {
	// Source has any options that the data turned out to need.
	Source
	*Records
	// Bad counts the records that could not be read.
	Bad    int64
	format string
}

// Read takes the first records. Where a header shows that it needs another delimiter or has a title, it follows that.
// Files whose names tell no format are read as lines.
func (s Source) Read(ctx context.Context, records int64) (*Sample, error) {
	s.Options = maps.Collect(maps.All(s.Options))
	for {
		sample, err := s.read(ctx, records)
		advice, isAdvice := errors.AsType[*csv.Advice](err)
		mistake, isMistake := errors.AsType[*weir.FlowError](err)
		if _, isTable := tap.KindOf(s.Path); isMistake && len(s.Options) == 0 && !isTable {
			// With no option to be wrong, it is the name that tells no format, as that of a log seldom does.
			s.Options["format"] = "lines"
			continue
		}
		if isMistake {
			// The flow file is ours, so its lines mean nothing to the user.
			return nil, &weir.FlowError{Err: fmt.Errorf("%w (give a source's option as -o NAME=VALUE)", mistake.Err)}
		} else if !isAdvice || s.Path == "-" {
			return sample, err
		}
		had := len(s.Options)
		if advice.Delimiter != "" {
			s.Options["delimiter"] = advice.Delimiter
		}
		if advice.Skip > 0 {
			s.Options["skip"] = strconv.FormatInt(advice.Skip, 10)
		}
		if len(s.Options) == had {
			return nil, err
		}
	}
}

func (s Source) read(ctx context.Context, records int64) (*Sample, error) {
	file, err := flowfile.Parse("", []byte("sources:\n"+s.declaration(Reading{}, nil)+"traps:\n  '*': {}\n"))
	if err != nil {
		return nil, err
	}
	sample := &Sample{Source: s, Records: new(Records)}
	flow, err := file.BindPreview(nil, flowfile.Preview{Of: s.Name(), Records: records, To: sample.Records}, weir.Workers(1))
	if err != nil {
		return nil, err
	}
	stats, err := flow.Run(ctx)
	if sample.Bad = stats.Trapped; err == nil {
		sample.format, err = s.format(ctx, flow.Sources()[0])
	}
	return sample, err
}

// format returns the name of the files' format, or "" if the source is no files.
func (s Source) format(ctx context.Context, from tap.Source) (string, error) {
	if _, isFiles := from.(*tap.FileTap); !isFiles {
		return "", nil
	}
	// Standard input cannot be opened again.
	if s.Options["format"] != "" || s.Path == "-" {
		return cmp.Or(s.Options["format"], "csv"), nil
	}
	listing, err := from.List(ctx, tap.Query{Workers: 1})
	if err != nil {
		return "", err
	}
	input, err := listing.Open(ctx)
	if err != nil {
		return "", err
	}
	defer input.Close()
	name, _, _ := strings.Cut(input.(tap.Encoded).Scheme().String(), " ")
	return name, nil
}

var yamlKeywords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}

// firstWord returns the first letter of some text, and the letters, digits and signs of a set that follow it.
// It is "" if YAML would take that for something else.
func firstWord(text, signs string) string {
	word := strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if end := strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(signs, r) }); end >= 0 {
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
func (s Source) declaration(reading Reading, fields []Suggestion) string {
	options := map[string]string{}
	if len(reading.NullValues) > 0 {
		options["nullValues"] = list(reading.NullValues)
	}
	if reading.Decimal != 0 {
		options["decimal"] = scalar(string(reading.Decimal))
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

func (s Suggestion) spelling() string {
	switch {
	case s.Format != "":
		return fmt.Sprintf("{type: %s, format: %s}", s.Type, scalar(s.Format))
	case s.Doubt != "":
		return fmt.Sprintf("%s  # %s", s.Type, s.Doubt)
	}
	return s.Type.String()
}

// Declaration returns the sources section of a flow file that reads the data.
func (s *Sample) Declaration() string {
	fields, reading := s.suggestions()
	return "sources:\n" + s.declaration(reading, fields)
}

func (s *Sample) suggestions() ([]Suggestion, Reading) {
	switch s.format {
	case "csv", "tsv":
		return s.Suggest(true)
	case "jsonl", "parquet", "sequencefile":
		return s.Suggest(false)
	}
	return nil, Reading{}
}
