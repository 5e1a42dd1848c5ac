package sequencefile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed"
	"github.com/weir/weir/tuple"
)

// layout is the fields of a set of files: the key and the value, unless the tap supplies one.
type layout struct {
	fields    tuple.Fields
	origins   []fieldOrigin
	first     string
	maxRecord int
}

type fieldOrigin struct {
	// part is 0 for the key and 1 for the value.
	part int
	// declared is nil if the field has no declaration.
	declared *tuple.Declaration
}

func (l *layout) Fields() tuple.Fields { return l.fields }

func (s sequenceScheme) Open(ctx context.Context, probe scheme.Probe) (scheme.Layout, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	first := probe.Files[0]
	l := &layout{first: first.Name, maxRecord: s.maxRecord()}
	declared, err := s.declarations(probe.Supplied)
	if err != nil {
		return nil, err
	}
	h, err := headerOf(ctx, first)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", first.Name, err)
	}
	for part, name := range fieldNames {
		if slices.Contains(probe.Supplied, name) {
			continue
		}
		origin := fieldOrigin{part: part, declared: declared[part]}
		w, err := origin.writableIn(h)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", first.Name, err)
		}
		field := tuple.Field{Name: name, Type: w.Type}
		if origin.declared != nil {
			field = origin.declared.Field()
		}
		l.fields, l.origins = append(l.fields, field), append(l.origins, origin)
	}
	_, err = l.decoders(first.Name, h)
	return l, err
}

// declarations returns those of the key and the value, in any letter case.
func (s sequenceScheme) declarations(supplied []string) (declared [2]*tuple.Declaration, err error) {
	for i, d := range s.Fields {
		switch part := slices.Index(fieldNames[:], strings.ToLower(strings.TrimSpace(d.Name))); {
		case slices.Contains(supplied, d.Name):
		case part < 0:
			return declared, suggest.Unknown("field", d.Name, fieldNames[:])
		default:
			declared[part] = &s.Fields[i]
		}
	}
	return declared, nil
}

func headerOf(ctx context.Context, file scheme.File) (*header, error) {
	stream, err := file.Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return readHeader(newInput(stream))
}

func (o fieldOrigin) writableIn(h *header) (*writable, error) {
	class := h.classes[o.part]
	if w, err := writableNamed(class); err == nil {
		return w, nil
	}
	if o.declared != nil && o.declared.Type == tuple.Bytes {
		return rawWritable, nil
	}
	return nil, fmt.Errorf("its %s is a %q, which is not one of the common Writables: declare %[1]s as bytes to get it as serialised", fieldNames[o.part], class)
}

// decoder reads one field of one file.
type decoder struct {
	fieldOrigin
	*writable
	// stored is the type of the column that it decodes into.
	stored tuple.Type
}

func (l *layout) decoders(fileName string, h *header) ([]decoder, error) {
	decoders := make([]decoder, len(l.fields))
	for i, field := range l.fields {
		w, err := l.origins[i].writableIn(h)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fileName, err)
		}
		d := decoder{fieldOrigin: l.origins[i], writable: w, stored: w.Type}
		if w == nullWritable || w == textWritable && field.Type == tuple.Bytes {
			d.stored = field.Type
		}
		if d.declared != nil {
			_, err = typed.NewCaster(d.stored, *d.declared)
		} else if d.stored != field.Type {
			err = fmt.Errorf("its %s is %s, but that of %s is %s: declare one type for it in fields", field.Name, d.stored, l.first, field.Type)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fileName, err)
		}
		decoders[i] = d
	}
	return decoders, nil
}
