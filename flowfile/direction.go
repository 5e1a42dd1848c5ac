package flowfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
)

// direction is reading or writing. With the format, it decides which options a tap has.
type direction struct {
	noun string
	// common are the options of every format, and own those of one.
	common []string
	own    func(format) []string
}

var (
	reading = direction{
		noun: "source", common: []string{"path", "format", "fileField", "compression", "incremental"},
		own: func(f format) []string { return f.reading },
	}
	writing = direction{
		noun: "sink", common: []string{"path", "format", "from", "mode", "partition", "compression"},
		own: func(f format) []string { return f.writing },
	}
)

func (d direction) options(e entry) mapping {
	e.label = "the " + d.noun + " " + e.label
	return e.mapping()
}

// allowFileOptions refuses the keys that no format has.
func (d direction) allowFileOptions(o mapping) {
	keys := slices.Clone(d.common)
	for _, f := range formats {
		keys = append(keys, d.own(f)...)
	}
	slices.Sort(keys)
	o.allow("option of a "+d.noun, slices.Compact(keys)...)
}

// files makes the tap. Without a format it chooses one by extension, which may have to wait until it is listed.
func (d direction) files(o mapping, path string, options ...tap.FileOption) *tap.FileTap {
	if named := o.get("format"); named.given() {
		f, known := formatNamed(named.choice(formatNames()...))
		if !known {
			return nil
		}
		if err := d.refuseForeign(o, f); o.b.err == nil {
			o.b.err = err
		}
		return tap.Files(path, d.scheme(o, f), options...)
	}
	// All are made now, so that a wrong value is found at once, and choosing reads nothing that changes.
	schemes := map[string]scheme.Scheme{}
	for _, f := range formats {
		schemes[f.name] = d.scheme(o, f)
	}
	return tap.FilesByExtension(path, func(extension string) (scheme.Scheme, error) {
		f, known := formatOfExtension(extension)
		if !known {
			return nil, mistake(o.b.path, o.line, fmt.Errorf("%s needs a format, since no extension tells it: set format to one of %s", o.label, strings.Join(formatNames(), ", ")))
		}
		if err := d.refuseForeign(o, f); err != nil {
			return nil, err
		}
		if err := schemes[f.name].Validate(); err != nil {
			return nil, mistake(o.b.path, o.line, err)
		}
		return schemes[f.name], nil
	}, options...)
}

// scheme shows the format only its own options.
func (d direction) scheme(o mapping, f format) scheme.Scheme {
	o.entries = slices.DeleteFunc(slices.Clone(o.entries), func(e entry) bool { return !slices.Contains(d.own(f), e.key) })
	return f.scheme(o)
}

// refuseForeign reports an option that only other formats have.
func (d direction) refuseForeign(o mapping, f format) error {
	for _, e := range o.entries {
		if known := slices.Concat(d.common, d.own(f)); !slices.Contains(known, e.key) {
			slices.Sort(known)
			return mistake(o.b.path, e.line, fmt.Errorf("a %s in the format %s has no option %q: choose from %s", d.noun, f.name, e.key, strings.Join(slices.Compact(known), ", ")))
		}
	}
	return nil
}

func formatNames() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

func formatNamed(name string) (format, bool) {
	return findFormat(func(f format) bool { return f.name == name })
}

func formatOfExtension(extension string) (format, bool) {
	return findFormat(func(f format) bool { return slices.Contains(f.extensions, extension) })
}

func findFormat(matches func(format) bool) (format, bool) {
	if at := slices.IndexFunc(formats, matches); at >= 0 {
		return formats[at], true
	}
	return format{}, false
}
