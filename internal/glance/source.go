package glance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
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
	// Bad has the records that could not be read, as a trap does.
	Bad *Records
	// Notes say what was chosen for the user.
	Notes  []string
	format string
}

// Read takes the first records. It chooses what the source leaves open: one kind of a folder's files, the format of files
// whose names tell none, and the delimiter and title that a header shows.
func (s Source) Read(ctx context.Context, records int64) (*Sample, error) {
	var notes []string
	s.Options = maps.Collect(maps.All(s.Options))
	if glob, narrowed := narrowFolder(s.Path); narrowed && s.Options["format"] == "" {
		s.Path, notes = glob, append(notes, fmt.Sprintf("reading only %s: give another path for other files", glob))
	}
	sample, err := s.readAsAdvised(ctx, records)
	_, isTable := tap.KindOf(s.Path)
	// With no option to be wrong, it is the name that tells no format, as that of a log seldom does.
	if _, isMistake := errors.AsType[*weir.FlowError](err); isMistake && len(s.Options) == 0 && !isTable {
		if sample, err = s.readUnnamed(ctx, records); err == nil {
			notes = append(notes, fmt.Sprintf("the name tells no format, so it is read as %s: give another as -o format=NAME", sample.format))
		}
	}
	if mistake, is := errors.AsType[*weir.FlowError](err); is {
		// The flow file is ours, so its lines mean nothing to the user.
		return nil, &weir.FlowError{Err: fmt.Errorf("%w%s", mistake.Err, optionHint)}
	} else if err != nil && strings.Contains(err.Error(), ": set ") {
		return nil, fmt.Errorf("%w%s", err, optionHint)
	} else if err != nil {
		return nil, err
	}
	sample.Notes = notes
	return sample, nil
}

const optionHint = " (give a source's option as -o NAME=VALUE)"

func (s Source) readAsAdvised(ctx context.Context, records int64) (*Sample, error) {
	for {
		sample, err := s.read(ctx, records)
		advice, isAdvice := errors.AsType[*csv.Advice](err)
		if !isAdvice || s.Path == "-" {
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

// readUnnamed reads lines, or JSON Lines if that is what they are.
func (s Source) readUnnamed(ctx context.Context, records int64) (*Sample, error) {
	s.Options["format"] = "lines"
	sample, err := s.read(ctx, records)
	if err != nil {
		return nil, err
	}
	switch lines := sample.values(0); {
	case slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "\x00") }):
		return nil, fmt.Errorf("%s is not text: save a spreadsheet as CSV, or name the format, as in -o format=parquet", store.Redact(s.Path))
	case len(lines) > 0 && strings.HasPrefix(lines[0], "{") && json.Valid([]byte(lines[0])) && s.Path != "-":
		s.Options["format"] = "jsonl"
		return s.read(ctx, records)
	}
	return sample, nil
}

func (s Source) read(ctx context.Context, records int64) (*Sample, error) {
	file, err := flowfile.Parse("", []byte("sources:\n"+s.declaration(notation{}, nil)+"traps:\n  '*': {}\n"))
	if err != nil {
		return nil, err
	}
	sample := &Sample{Source: s, Records: new(Records), Bad: new(Records)}
	flow, err := file.BindPreview(nil, flowfile.Preview{Of: s.Name(), Records: records, To: sample.Records, Bad: sample.Bad}, weir.Workers(1))
	if err != nil {
		return nil, err
	}
	if _, err = flow.Run(ctx); err == nil {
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
