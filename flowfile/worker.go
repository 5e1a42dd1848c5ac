package flowfile

import (
	"strings"

	"github.com/weir/weir"
)

// The parameters from which a cluster's worker builds a flow file's flow.
const (
	pathParam   = "path"
	textParam   = "text"
	ownedPrefix = "params."
)

var definition = weir.Define("weir/flowfile", func(sent weir.Params) ([]weir.Option, error) {
	file, err := Parse(sent[pathParam], []byte(sent[textParam]))
	if err != nil {
		return nil, err
	}
	params := map[string]string{}
	for name, value := range sent {
		if name, isOwn := strings.CutPrefix(name, ownedPrefix); isOwn {
			params[name] = value
		}
	}
	return file.build(params, nil)
})

func (f *File) origin(params map[string]string) weir.Option {
	sent := weir.Params{pathParam: f.path, textParam: f.text}
	for name, value := range params {
		sent[ownedPrefix+name] = value
	}
	return definition.Origin(sent)
}
