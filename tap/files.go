package tap

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/store"
)

// standardStream is the path of standard input or output.
const standardStream = "-"

// FileTap is a source or a sink of files, in any store. It is immutable.
type FileTap struct {
	paths       []string
	scheme      scheme.Scheme
	choose      func(extension string) (scheme.Scheme, error)
	fileField   string
	partition   []string
	mode        WriteMode
	compression string
	incremental bool
}

// Files returns a tap of the files at a path or URL.
//
// As a source, the path is a file, a folder, a glob, or "-" for standard input. As a sink, it is a folder of part
// files if it ends in "/", standard output if it is "-", and otherwise one file.
func Files(path string, s scheme.Scheme, options ...FileOption) *FileTap {
	t := &FileTap{paths: []string{path}, scheme: s, mode: Replace}
	for _, option := range options {
		option(t)
	}
	return t
}

// FilesByExtension is [Files] with a scheme that is chosen by the extension of the path, or else of the files in it.
//
// choose is given the extension in lower case, with its dot and without an archive's ending (".csv" for
// "a.CSV.gz"), or "" if there is none. Standard output counts as ".csv". choose may be called several times, also
// with extensions that it must refuse; where there is no other to try, its error is wrapped and returned.
func FilesByExtension(path string, choose func(extension string) (scheme.Scheme, error), options ...FileOption) *FileTap {
	t := Files(path, nil, options...)
	t.choose = choose
	return t
}

// FileOption changes how a [FileTap] reads or writes.
type FileOption func(*FileTap)

// Paths gives a source more paths. A file that several of them match is read once.
func Paths(more ...string) FileOption {
	return func(t *FileTap) { t.paths = append(t.paths, more...) }
}

// FileField makes a source append each record's path, as matched, as a field of that name.
func FileField(name string) FileOption { return func(t *FileTap) { t.fileField = name } }

// Partition makes a folder sink write a key=value folder for each value of those fields.
func Partition(fields ...string) FileOption {
	return func(t *FileTap) { t.partition = slices.Clone(fields) }
}

// Mode says what a sink does with an output that exists. The default, which "" also means, is [Replace].
func Mode(mode WriteMode) FileOption {
	return func(t *FileTap) {
		if mode != "" {
			t.mode = mode
		}
	}
}

// Compression names the archive format of whole files: "none", "gzip", "zstd" or, to read, "bzip2".
// The default, which "" also means, follows each file's extension.
func Compression(name string) FileOption { return func(t *FileTap) { t.compression = name } }

// WriteMode is what a sink does with an output that exists. Its values are spelt as in flow files.
type WriteMode string

// The modes of a sink.
const (
	// Replace puts the new output in the old one's place.
	Replace WriteMode = "replace"
	// ReplacePartitions replaces only the partitions that the run writes.
	ReplacePartitions WriteMode = "replacePartitions"
	// Append adds part files, once for each batch of input files and parameters.
	Append WriteMode = "append"
	// Keep refuses to run, unless the flow is up to date.
	Keep WriteMode = "keep"
)

var modeNames = []string{string(Replace), string(ReplacePartitions), string(Append), string(Keep)}

func (t *FileTap) String() string {
	shown := make([]string, len(t.paths))
	for i, name := range t.paths {
		shown[i] = store.Redact(name)
	}
	return strings.Join(shown, ", ")
}

// Logic lists the scheme and the options. A scheme that only the files' names can decide is left out.
func (t *FileTap) Logic() string {
	s, err := t.schemeOfPaths()
	if err != nil {
		s, _ = t.sinkScheme()
	}
	return t.logicWith(s)
}

func (t *FileTap) logicWith(s scheme.Scheme) string {
	format := "by extension"
	if s != nil {
		format = s.String()
	}
	if t.incremental {
		format += " incremental"
	}
	return fmt.Sprintf("%s fileField=%q partition=%q mode=%s compression=%q", format, t.fileField, t.partition, t.mode, t.compression)
}

// ClusterBy returns the partition fields.
func (t *FileTap) ClusterBy() []string { return slices.Clone(t.partition) }

// ValidateSource implements [Source].
func (t *FileTap) ValidateSource() error {
	if err := t.validate(); err != nil {
		return err
	}
	if len(t.partition) > 0 || t.mode != Replace {
		return fmt.Errorf("%s: partition and mode are options of a sink", t)
	}
	if t.incremental && slices.Contains(t.paths, standardStream) {
		return errors.New("standard input cannot be incremental, since it is new each time: remove the option")
	}
	s, err := t.schemeOfPaths()
	switch {
	case err == nil:
		return s.Validate()
	case slices.Equal(t.paths, []string{standardStream}):
		return fmt.Errorf("standard input needs a format: %w", err)
	}
	return nil
}

// ValidateSink implements [Sink].
func (t *FileTap) ValidateSink() error {
	if err := t.validate(); err != nil {
		return err
	}
	if err := t.validateSinkOptions(); err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	s, err := t.sinkScheme()
	if err != nil {
		return err
	}
	return s.Validate()
}

func (t *FileTap) validate() error {
	if t.scheme == nil && t.choose == nil {
		return fmt.Errorf("%s: the tap has no scheme", t)
	}
	for _, name := range t.paths {
		if name == "" {
			return errors.New("a path is empty")
		}
		if _, err := store.Parse(name); err != nil {
			return err
		}
	}
	if t.compression != "" && !slices.Contains(archiveNames(), t.compression) {
		return suggest.Unknown("compression", t.compression, archiveNames())
	}
	return nil
}

func (t *FileTap) validateSinkOptions() error {
	switch {
	case len(t.paths) > 1:
		return errors.New("a sink has one path")
	case t.fileField != "":
		return errors.New("fileField is an option of a source")
	case t.incremental:
		return errors.New("incremental is an option of a source")
	case !slices.Contains(modeNames, string(t.mode)):
		return suggest.Unknown("mode", string(t.mode), modeNames)
	case len(t.partition) > 0 && !t.isFolder():
		return errors.New("partition needs a folder: end the path with /")
	case len(slices.Compact(slices.Sorted(slices.Values(t.partition)))) < len(t.partition):
		return errors.New("partition names a field twice")
	case t.mode == Append && !t.isFolder():
		return errors.New("mode append adds part files to a folder: end the path with /")
	case t.mode == ReplacePartitions && len(t.partition) == 0:
		return errors.New("mode replacePartitions needs the option partition")
	}
	if a := t.archiveOf(t.paths[0]); a != nil && a.newPacker == nil {
		return fmt.Errorf("%s can be read but not written: use gzip (.gz) or zstd (.zst)", a.name)
	}
	return nil
}

// IsOneFile implements [Serial].
func (t *FileTap) IsOneFile() bool { return !t.isFolder() }

// isFolder reports whether the tap, as a sink, writes part files.
func (t *FileTap) isFolder() bool { return strings.HasSuffix(filepath.ToSlash(t.paths[0]), "/") }
