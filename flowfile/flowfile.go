// Package flowfile reads flows that are written in YAML, as docs/flow-files.md describes them:
//
//	file, err := flowfile.Read("hits.yaml")
//	flow, err := file.Bind(map[string]string{"out": "reports"})
//	stats, err := flow.Run(ctx)
//
// Every mistake in a flow file is a [*weir.FlowError] with its line. For s3:// and hdfs:// paths, import tap/s3 and
// tap/hdfs as well.
package flowfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir"
	"github.com/weir/weir/tuple"
)

// File is a flow file whose YAML has been read. It never changes, and can be bound any number of times.
type File struct {
	path string
	text string
	root *yaml.Node
}

// Read reads the flow file at a path.
func Read(path string) (*File, error) {
	// Some editors add .txt to any name.
	extension := strings.ToLower(filepath.Ext(path))
	if _, isData := formatOfExtension(extension); isData && extension != ".txt" {
		return nil, &weir.FlowError{Err: fmt.Errorf("%s is named as data is, and a flow file ends in .yaml: the command init writes one for that data", path)}
	}
	content, err := readLimited(path)
	if err != nil {
		return nil, &weir.FlowError{Err: fmt.Errorf("cannot read the flow file: %w", err)}
	}
	return Parse(path, content)
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// Parse is Read for a file that is in memory. The path is for messages and for the flow's default name.
func Parse(path string, content []byte) (*File, error) {
	root, err := parseDocument(path, content)
	if err != nil {
		return nil, err
	}
	return &File{path: path, text: string(content), root: root}, nil
}

// DefaultName is the name of the flow in the file at that path, unless the file gives one.
func DefaultName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// Bind builds the flow with those values for its parameters, as [weir.Bind] does: it touches no data, and leaves the
// mistakes that depend on the sources' fields for the flow's Plan or Run to find.
func (f *File) Bind(params map[string]string, options ...weir.Option) (*weir.Flow, error) {
	own, err := f.build(params, nil)
	if err != nil {
		return nil, err
	}
	return weir.Bind(slices.Concat(own, []weir.Option{f.origin(params)}, options)...)
}

func (f *File) build(params map[string]string, preview *Preview) ([]weir.Option, error) {
	b := &builder{path: f.path, streams: map[string]*stream{}, preview: preview}
	own := b.flow(f.top(b), params)
	return own, b.err
}

func (f *File) top(b *builder) mapping {
	return value{b: b, node: f.root, label: "a flow file", line: f.root.Line}.mapping()
}

// builder turns one file into options. It keeps the first mistake and carries on with zero values, so that reading a
// value needs no check of its own.
type builder struct {
	path    string
	params  parameters
	streams map[string]*stream
	// building lists the pipes that wait for their inputs, outermost first.
	building []string
	// preview is nil when the whole flow is built.
	preview *Preview
	err     error
}

func (b *builder) flow(top mapping, given map[string]string) []weir.Option {
	// Keys that start with x- hold anchors.
	top.entries = slices.DeleteFunc(top.entries, func(e entry) bool { return strings.HasPrefix(e.key, "x-") })
	top.allow("key", "name", "params", "sources", "pipes", "sinks", "traps")
	b.declareParameters(top.get("params"), given)

	options := []weir.Option{weir.Name(cmp.Or(top.get("name").text(), DefaultName(b.path))), weir.Parameters(b.params.texts)}

	sources, pipes := top.need("sources").mapping(), top.get("pipes").mapping()
	if b.declareStreams(sources, pipes); b.preview != nil {
		return append(options, b.previewOptions(top, sources)...)
	}
	for _, source := range sources.sorted() {
		options = append(options, b.source(source))
	}
	for _, pipe := range pipes.entries {
		b.build(b.streams[pipe.key])
	}
	sinks := top.need("sinks").mapping()
	if len(sinks.entries) == 0 {
		sinks.fail(errors.New("a flow needs at least one sink"))
	}
	for _, sink := range sinks.sorted() {
		options = append(options, b.sink(sink))
	}
	b.refuseUnread(slices.Concat(pipes.entries, sources.entries))
	for _, trap := range top.get("traps").mapping().sorted() {
		options = append(options, b.trap(trap))
	}
	return options
}

func mistake(path string, line int, err error) error {
	return &weir.FlowError{Place: tuple.Place{File: path, Line: int64(line)}, Err: err}
}
