package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
)

func TestMain(m *testing.M) {
	flowfile.RegisterFormat("bars", flowfile.Format{Extensions: []string{".bars"}, Options: []string{"bare"}, Scheme: func(o tap.Options) scheme.Scheme {
		return csv.Scheme(csv.Options{Delimiter: "|", NoHeader: o.Bool("bare")})
	}})
	testscript.Main(m, map[string]func(){"robots": main})
}

func TestProgram(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata"}) }
