package api_test

import (
	"os"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// servedWith returns a Canary as the API server serves it, with a status that leaves out every empty text.
func servedWith(t *testing.T, phase, accepted string) *unstructured.Unstructured {
	t.Helper()
	c := newCluster(t)
	canary := c.store(t, canaryWith(t, "suspend: false"))
	status := map[string]any{"canaryWeight": int64(0), "conditions": []any{
		map[string]any{"type": "Accepted", "status": accepted, "reason": "Reviewed"},
	}}
	if phase != "" {
		status["phase"] = phase
	}
	canary.Object["status"] = status
	must(t, c.Status().Update(t.Context(), canary))
	must(t, c.Get(t.Context(), client.ObjectKeyFromObject(canary), canary))
	return canary
}

func TestArgoCDFindsThePhaseAndEveryMessageThatItJoins(t *testing.T) {
	const script = `return {status = "[" .. obj.status.phase .. obj.status.conditions[1].message .. "]"}`
	if got := health(t, script, servedWith(t, "", "True")); got != "[]" {
		t.Errorf("the phase and the message are %s, want both empty", got)
	}
}

func TestArgoCDTellsTheHealthOfEveryPhase(t *testing.T) {
	var builtIn []byte
	if path := os.Getenv("SERIN_ARGOCD_HEALTH"); path != "" {
		var err error
		builtIn, err = os.ReadFile(path)
		must(t, err)
	}
	for _, want := range []struct{ phase, accepted, builtIn, documented string }{
		{"", "True", "Unknown", "Progressing"},
		{"Initializing", "True", "Unknown", "Progressing"},
		{"Initializing", "False", "Unknown", "Degraded"},
		{"Initialized", "True", "Healthy", "Healthy"},
		{"Waiting", "True", "Unknown", "Progressing"},
		{"Progressing", "True", "Progressing", "Progressing"},
		{"WaitingPromotion", "True", "Unknown", "Progressing"},
		{"Promoting", "True", "Progressing", "Progressing"},
		{"Finalising", "True", "Progressing", "Progressing"},
		{"Succeeded", "True", "Healthy", "Healthy"},
		{"Failed", "True", "Degraded", "Degraded"},
	} {
		t.Run(want.phase+" accepted "+want.accepted, func(t *testing.T) {
			canary := servedWith(t, want.phase, want.accepted)
			if got := health(t, documentedCheck(t), canary); got != want.documented {
				t.Errorf("the check in the docs says %s, want %s", got, want.documented)
			}
			if builtIn == nil {
				return
			}
			if got := health(t, string(builtIn), canary); got != want.builtIn {
				t.Errorf("the built-in check says %s, want %s", got, want.builtIn)
			}
		})
	}
}

func documentedCheck(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../docs/guides/gitops.md")
	must(t, err)
	_, rest, _ := strings.Cut(string(page), "```yaml\ndata:\n")
	block, _, _ := strings.Cut(rest, "```")
	var data map[string]string
	must(t, yaml.Unmarshal([]byte(block), &data))
	return data["resource.customizations.health.flagger.app_Canary"]
}

// health runs a check as Argo CD does: with the object in the global obj, and no library.
func health(t *testing.T, script string, object *unstructured.Unstructured) string {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", inLua(state, object.Object))
	must(t, state.DoString(script))
	return state.GetField(state.Get(-1), "status").String()
}

func inLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case []any:
		for _, item := range value {
			table.Append(inLua(state, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, inLua(state, item))
		}
	}
	return table
}
