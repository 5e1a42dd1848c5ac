package tuple

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

// Field names one part of a record.
type Field struct {
	Name string
	Type Type
}

// Hidden returns a name for a field that an operation adds for its own use. Traps and suggestions leave it out.
func Hidden(name string) string { return "‹" + name + "›" }

// IsHidden reports whether a name came from Hidden.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, "‹") && strings.HasSuffix(name, "›")
}

// Fields are the parts of a record, in order.
type Fields []Field

// Index returns the position of the named field, or -1.
func (fs Fields) Index(name string) int {
	return slices.IndexFunc(fs, func(f Field) bool { return f.Name == name })
}

// Find returns the position of the named field, or an error that suggests the nearest name.
func (fs Fields) Find(name string) (int, error) {
	if i := fs.Index(name); i >= 0 {
		return i, nil
	}
	if first, _, found := strings.Cut(name, ","); found && fs.Index(first) >= 0 {
		return -1, fmt.Errorf("unknown field %q: write several fields as a list, as in [%[1]s]", name)
	}
	return -1, suggest.Unknown("field", name, slices.DeleteFunc(fs.Names(), IsHidden))
}

// FindAll is Find for several names.
func (fs Fields) FindAll(names []string) ([]int, error) {
	positions := make([]int, len(names))
	for i, name := range names {
		var err error
		if positions[i], err = fs.Find(name); err != nil {
			return nil, err
		}
	}
	return positions, nil
}

// Pick returns the fields at those positions.
func (fs Fields) Pick(positions []int) Fields {
	picked := make(Fields, len(positions))
	for i, position := range positions {
		picked[i] = fs[position]
	}
	return picked
}

// Positions returns 0, 1, ... for all of the fields.
func (fs Fields) Positions() []int {
	positions := make([]int, len(fs))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Names returns the fields' names.
func (fs Fields) Names() []string {
	names := make([]string, len(fs))
	for i, f := range fs {
		names[i] = f.Name
	}
	return names
}

// Types returns the fields' types.
func (fs Fields) Types() []Type {
	types := make([]Type, len(fs))
	for i, f := range fs {
		types[i] = f.Type
	}
	return types
}

// Marked returns the positions at which used is true.
func Marked(used []bool) []int {
	var positions []int
	for i, is := range used {
		if is {
			positions = append(positions, i)
		}
	}
	return positions
}

// Repeated returns a name that two of the fields share, if there is one.
func (fs Fields) Repeated() (name string, found bool) {
	seen := make(map[string]bool, len(fs))
	for _, f := range fs {
		if seen[f.Name] {
			return f.Name, true
		}
		seen[f.Name] = true
	}
	return "", false
}

func (fs Fields) String() string {
	parts := make([]string, len(fs))
	for i, f := range fs {
		parts[i] = fmt.Sprintf("%q %s", f.Name, f.Type)
	}
	return strings.Join(parts, ", ")
}

// Declaration gives a field its type, and says how to read its values.
type Declaration struct {
	Name string
	Type Type
	// Format is the strftime layout of a date or time. The default is ISO 8601.
	Format string
	// Zone is the IANA name of the zone of times written without an offset. The default is UTC.
	Zone string
	// Path is a dotted path to the value inside a JSON record. The default is the key Name.
	Path string
}

// Declare is the Declaration of a field that needs no format, zone or path.
func Declare(name string, t Type) Declaration { return Declaration{Name: name, Type: t} }

// Field returns the declared field.
func (d Declaration) Field() Field { return Field{Name: d.Name, Type: d.Type} }

func (d Declaration) String() string {
	text := fmt.Sprintf("%q %s", d.Name, d.Type)
	for _, option := range [][2]string{{"format", d.Format}, {"zone", d.Zone}, {"path", d.Path}} {
		if option[1] != "" {
			text += fmt.Sprintf(" %s=%q", option[0], option[1])
		}
	}
	return text
}
