package flowfile

import (
	"path"
	"slices"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/tap"
)

// anyStream names the trap for all sources and pipes that have none.
const anyStream = plan.AnyPipe

func (b *builder) source(e entry) weir.Option {
	o := reading.options(e)
	if kind, registered := registeredKind(o); registered {
		return weir.Source(e.key, registeredTap(reading, o, kind.Source, "path")).At(e.place())
	}
	reading.allowFileOptions(o)
	var paths []string
	for _, item := range o.need("path").items() {
		paths = append(paths, item.text())
	}
	if len(paths) == 0 {
		o.get("path").failf("a source needs at least one path")
		return weir.Option{}
	}
	options := []tap.FileOption{tap.Paths(paths[1:]...), tap.FileField(o.get("fileField").name()), tap.Compression(o.get("compression").text())}
	if o.get("incremental").bool() && b.preview == nil {
		options = append(options, tap.Incremental())
	}
	return weir.Source(e.key, reading.files(o, paths[0], options...)).At(e.place())
}

func (b *builder) sink(e entry) weir.Option {
	o := writing.options(e)
	kind, registered := registeredKind(o)
	if !registered {
		writing.allowFileOptions(o)
	}
	name, at := e.key, e.value
	if from := o.get("from"); from.given() {
		name, at = from.name(), from
	}
	pipe, to := b.input(name, at), o.need("path").text()
	if registered {
		return weir.Sink(pipe, registeredTap(writing, o, kind.Sink, "path", "from")).At(e.place())
	}
	options := []tap.FileOption{tap.Partition(o.get("partition").words()...), tap.Mode(tap.WriteMode(o.get("mode").text()))}
	if !compressesItself(o.get("format").text(), to) {
		options = append(options, tap.Compression(o.get("compression").text()))
	}
	return weir.Sink(pipe, writing.files(o, to, options...)).At(e.place())
}

func compressesItself(formatName, to string) bool {
	f, known := formatNamed(formatName)
	if !known {
		f, _ = formatOfExtension(strings.ToLower(path.Ext(to)))
	}
	return slices.Contains(f.writing, "compression")
}

func (b *builder) trap(e entry) weir.Option {
	if e.key != anyStream {
		b.find(e.key, e.value)
	}
	e.label = "the trap " + e.label
	o := e.options("path", "max")
	limit := parsed(o.get("max"), "a number of records or a share, such as 100 or 2%", parseTrapLimit)
	if _, registered := registeredKind(o); registered {
		o.get("path").failf("a trap is a file of JSON Lines: give it the path of one")
	}
	return weir.Trap(e.key, tap.Files(o.need("path").text(), jsonl.Scheme()), limit).At(e.place())
}

func parseTrapLimit(s string) (weir.TrapLimit, error) {
	if digits, isShare := strings.CutSuffix(s, "%"); isShare {
		percent, err := parseShare(strings.TrimSpace(digits), 100)
		return weir.MaxPercent(percent), err
	}
	records, err := parseCount(s)
	return weir.MaxRecords(records), err
}
