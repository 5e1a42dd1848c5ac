// Command robots is weir's command line with one flow of its own, and one more step for flow files.
//
//	go run ./examples/robots run visitors -p log=examples/access.log
package main

import (
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
)

type request struct{ Agent string }
type visitor struct{ Robot bool }

func markRobots(requests *weir.Pipe, sign string) *weir.Pipe {
	return requests.Each(op.Map(func(r request) (visitor, error) {
		return visitor{Robot: strings.Contains(r.Agent, sign)}, nil
	}))
}

var visitors = weir.Define("visitors", func(p weir.Params) ([]weir.Option, error) {
	requests := weir.NewPipe("log").Each(op.Parse("line", `^(?P<ip>\S+) .* "(?P<agent>[^"]*)"$`))
	hits := markRobots(requests, "bot").GroupBy("robot").Every(op.Count("hits"), op.CountDistinct("visitors", "ip")).Sort("robot")
	return []weir.Option{
		weir.Source("log", tap.Files(p["log"], lines.Scheme())),
		weir.Sink(hits, tap.Files("-", csv.Scheme())),
	}, nil
})

func main() {
	flowfile.RegisterStep("markRobots", func(p *weir.Pipe, options tap.Options) (*weir.Pipe, error) {
		return markRobots(p, options.Text("sign")), nil
	})
	cli.Program{Name: "robots", Flows: []*weir.Definition{visitors}, Options: []weir.Option{weir.Pure("")}}.Main()
}
