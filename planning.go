package weir

import (
	"context"
	"fmt"
	"maps"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/proof"
	"github.com/weir/weir/plan/search"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Platform says where the flow runs, and with which registries it is planned. The default is local.Connector().
func Platform(connector platform.Connector) Option {
	return setting(func(s *settings) { s.connector = connector })
}

// Rules adds rules to each of the platform's registries.
func Rules(rules ...plan.Rule) Option {
	return setting(func(s *settings) { s.rules = append(s.rules, rules...) })
}

// Search says how hard to search for the best order of joins, and in which processes.
func Search(options search.Options) Option {
	return setting(func(s *settings) { s.search = options })
}

// Properties go into the configuration of every step, over those of the platform's connector.
func Properties(properties map[string]string) Option {
	return setting(func(s *settings) { s.properties = maps.Clone(properties) })
}

// OnPlan has a function called with the plan of each run, before any record is read. Its error fails the run.
func OnPlan(planned func(*plan.Plan) error) Option {
	return setting(func(s *settings) { s.onPlan = planned })
}

// Registries returns those that plan the flow. One without a Search of its own orders joins by samples of the open sources.
func (f *Flow) Registries() plan.RegistrySet {
	set := f.connector.Planner.With(f.rules...)
	if !f.optimize {
		return set.Map(plan.Registry.WithoutOptional)
	}
	samplers := map[string]tap.Sampler{}
	for _, s := range f.sources {
		if sampler, is := s.input.(tap.Sampler); is {
			samplers[s.name] = sampler
		}
	}
	return set.Map(func(r plan.Registry) plan.Registry {
		if r.Search == nil {
			r.Search = f.search.With(samplers)
		}
		return r
	})
}

// Verify replays a proof, and returns the plan that it proves. It opens the sources to learn their fields, but consults
// no statistics, so the proof holds for data of any size.
func (f *Flow) Verify(ctx context.Context, claimed *proof.Document) (*plan.Plan, error) {
	if err := f.listNew(ctx); err != nil {
		return nil, err
	}
	start, err := f.openStart(ctx)
	if err != nil {
		return nil, err
	}
	proved, err := proof.Verify(ctx, claimed, start, f.Registries())
	if err == nil {
		f.configure(proved)
	}
	return proved, err
}

// openStart opens the listed sources, and returns the graph that plans start from.
func (f *Flow) openStart(ctx context.Context) (plan.Graph, error) {
	fields := map[string]tuple.Fields{}
	for _, s := range f.sources {
		if err := s.open(ctx); err != nil {
			return plan.Graph{}, fmt.Errorf("source %q: %w", s.name, err)
		}
		fields[s.name] = s.input.Fields()
	}
	return f.startWith(fields, f.mixesFormats()), nil
}

// startWith returns the graph that plans start from, given the fields of each source. It touches no tap.
func (f *Flow) startWith(fields map[string]tuple.Fields, mixedFormats bool) plan.Graph {
	graph := f.graph
	for _, s := range f.sources {
		e := graph.Element(s.element)
		source := e.Operator.(plan.Source)
		source.Fields = fields[s.name]
		graph.Replace(e, source)
	}
	graph.Settings.MixedFormats = mixedFormats
	return graph
}

// configure adds to a plan what depends on the taps and the properties, and so is no part of its proof.
func (f *Flow) configure(p *plan.Plan) {
	f.nameTaps(p)
	steps := p.Graph.Steps()
	for i := range steps {
		config := plan.Config{Name: f.name, Properties: map[string]string{}}
		if len(steps) > 1 {
			config.Name = fmt.Sprintf("%s (%d/%d)", f.name, i+1, len(steps))
		}
		maps.Copy(config.Properties, f.connector.Properties)
		maps.Copy(config.Properties, f.properties)
		p.Configs = append(p.Configs, config)
	}
	if !f.connector.Distributed {
		return
	}
	for _, e := range p.Graph.Sorted() {
		if kind, purpose := f.passFor(e); purpose != "" {
			p.Auxiliary = append(p.Auxiliary, plan.Pass{Kind: kind, Element: e.ID, Purpose: purpose})
		}
	}
}

func (f *Flow) nameTaps(p *plan.Plan) {
	p.Taps, p.Traps = map[plan.ID]string{}, map[string]string{}
	for e := range p.Graph.All() {
		switch operator := e.Operator.(type) {
		case plan.Source:
			if s := f.sourceNamed(e.Pipe); s != nil {
				p.Taps[e.ID] = s.tap.String()
			}
		case plan.Sink:
			p.Taps[e.ID] = f.sinks[operator.Index].tap.String()
		}
	}
	for _, t := range f.traps {
		p.Traps[t.name] = t.tap.String()
	}
}

// passFor returns the auxiliary pass that an element needs on a cluster. It has no purpose if there is none.
func (f *Flow) passFor(e *plan.Element) (kind plan.PassKind, purpose string) {
	switch operator := e.Operator.(type) {
	case plan.Source:
		if surveyor, is := f.sourceNamed(e.Pipe).scheme().(scheme.Surveyor); is {
			return plan.Survey, surveyor.Survey()
		}
	case plan.Shuffle:
		if operator.Route == plan.ByRange {
			return plan.Sample, "find the bounds of the partitions"
		}
	case plan.Sink:
		if serial, is := f.sinks[operator.Index].tap.(tap.Serial); is && serial.IsOneFile() {
			return plan.Concatenate, "make one file of the tasks' parts"
		}
	}
	return "", ""
}

// scheme is nil for an open source that is not files.
func (s *source) scheme() scheme.Scheme {
	if encoded, is := s.input.(tap.Encoded); is {
		return encoded.Scheme()
	}
	return nil
}

// mixesFormats reports whether the open sources of a flow for a cluster are of more than one format.
func (f *Flow) mixesFormats() bool {
	formats := map[string]bool{}
	for _, s := range f.sources {
		format := ""
		if s.scheme() != nil {
			format = s.scheme().Extension()
		}
		formats[format] = true
	}
	return f.connector.Distributed && len(formats) > 1
}
