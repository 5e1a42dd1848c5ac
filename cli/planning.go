package cli

import (
	"bytes"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/proof"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/platform/tez"
)

var platforms = map[string]func() platform.Connector{
	"local":  local.Connector,
	"hadoop": func() platform.Connector { return hadoop.Connector() },
	"spark":  spark.Connector,
	"tez":    tez.Connector,
}

// addPlatformFlag returns where the chosen platform will be.
func addPlatformFlag(command *cobra.Command) *func() platform.Connector {
	chosen := local.Connector
	command.Flags().Var(choiceFlag(&chosen, platforms), "platform", "plan for this `PLATFORM`: local, hadoop, spark or tez (default local)")
	return &chosen
}

// planFlags are those of every command that makes a plan.
type planFlags struct {
	connector  *func() platform.Connector
	properties map[string]string
	noOptimize bool
	proofFile  string
	search     *searchFlags
}

func addPlanFlags(command *cobra.Command) *planFlags {
	p := &planFlags{connector: addPlatformFlag(command), properties: map[string]string{}, search: addSearchFlags(command)}
	flags := command.Flags()
	flags.VarP(pairsFlag(p.properties), "property", "D", "put `NAME=VALUE` in the configuration of a cluster's jobs; may be repeated")
	flags.BoolVar(&p.noOptimize, "no-optimize", false, "plan without the optional rules; the results are the same")
	flags.StringVar(&p.proofFile, "proof", "", "write the plan's proof to this `FILE`")
	return p
}

func (p *planFlags) options() []weir.Option {
	return []weir.Option{weir.Platform((*p.connector)()), weir.Properties(p.properties), weir.Optimize(!p.noOptimize), weir.Search(p.search.options())}
}

// writeProof does nothing unless the flags ask for one.
func (p *planFlags) writeProof(planned *plan.Plan) error {
	if p.proofFile == "" {
		return nil
	}
	var content bytes.Buffer
	err := proof.Of(planned).Write(&content)
	if err == nil {
		err = writeResult(p.proofFile, content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing the proof: %w", err)
	}
	return nil
}
