package cluster

import "github.com/weir/weir/plan"

var planners = map[string]func() plan.RegistrySet{}

// RegisterPlanner lets a worker replay proofs for a platform that its flow's builder does not name.
// The platform's package calls it when it is imported.
func RegisterPlanner(platform string, planner func() plan.RegistrySet) { planners[platform] = planner }

// PlannerOf returns no registries for a platform that is not linked in.
func PlannerOf(platform string) plan.RegistrySet {
	if planners[platform] == nil {
		return plan.RegistrySet{}
	}
	return planners[platform]()
}
