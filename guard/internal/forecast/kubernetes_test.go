package forecast

import (
	"slices"
	"testing"

	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/reader"
	"guard/guard/internal/world"
)

func TestTheContextOfKubernetesFollowsTheLine(t *testing.T) {
	in := world.NewAssumed("/site", "/home/dev")
	in.Session().Assumed.KubeContext = "prod"
	applies := policy.New(policy.Shipped())
	for line, want := range map[string][]string{
		"kubectl get pods":                        {"prod"},
		"kubectl --context test get pods":         {"test"},
		"kubectx test && kubectl get pods":        {"test"},
		"kubectx - && kubectl get pods":           nil,
		"kind create cluster && kubectl get pods": {target.NewLocalContext},
	} {
		planned, err := reader.Read([]string{line}, plan.Bash, in)
		if err != nil {
			t.Fatal(err)
		}
		call, last := NewCall(planned, in), len(planned.Actions)-1
		for _, action := range planned.Actions[:last] {
			call.Step(action, applies).Record()
		}
		if got := call.Step(planned.Actions[last], applies).KubeContexts(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
