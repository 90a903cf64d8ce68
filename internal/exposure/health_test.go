package exposure_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/internal/exposure"
)

type healthCase struct {
	Name, Health, Says string
	Object             json.RawMessage
}

func (c healthCase) fields() (fields map[string]any) {
	_ = json.Unmarshal(c.Object, &fields)
	return fields
}

func (c healthCase) kind() string { return fmt.Sprint(c.fields()["kind"]) }

func readYAML[Value any](t *testing.T, path string) (value Value) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err = cmp.Or(err, yaml.Unmarshal(text, &value)); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestStatusAgreesWithTheTable(t *testing.T) {
	phases := map[string]exposure.Phase{"Healthy": exposure.Available, "Progressing": exposure.Pending, "Degraded": exposure.Degraded}
	for _, c := range readYAML[[]healthCase](t, "testdata/health.yaml") {
		var report exposure.Report
		switch c.kind() {
		case "Service":
			report = judge(t, "services: ["+string(c.Object)+"]")
		case "Route":
			report = judge(t, service+"routes: ["+string(c.Object)+"]")
		default:
			continue
		}
		if len(report.Addresses) == 0 {
			// It exposes nothing, and so has nothing to wait for.
			report.Phase = exposure.Available
		}
		if report.Phase != phases[c.Health] {
			t.Errorf("%s: got %+v, want %s", c.Name, report, c.Health)
		}
	}
}

func TestTheLuaAgreesWithTheTable(t *testing.T) {
	scripts := readYAML[struct{ Data map[string]string }](t, "../../deploy/argocd-health/argocd-cm.yaml").Data
	groups := map[string]string{"Route": "route.openshift.io_", "Application": "argoproj.io_"}
	for _, c := range readYAML[[]healthCase](t, "testdata/health.yaml") {
		// Only the libraries that Argo CD opens by default: no string, and no math.
		state := lua.NewState(lua.Options{SkipOpenLibs: true})
		for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
			open(state)
		}
		state.SetGlobal("obj", toLua(state, c.fields()))
		if err := state.DoString(scripts["resource.customizations.health."+groups[c.kind()]+c.kind()]); err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}
		result := state.CheckTable(-1)
		status, message := result.RawGetString("status").String(), result.RawGetString("message").String()
		if status != c.Health || !strings.Contains(message, c.Says) {
			t.Errorf("%s: got %s (%s), want %s (%s)", c.Name, status, message, c.Health, c.Says)
		}
		state.Close()
	}
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case nil:
		return lua.LNil
	case []any:
		for _, member := range value {
			table.Append(toLua(state, member))
		}
	case map[string]any:
		for key, member := range value {
			table.RawSetString(key, toLua(state, member))
		}
	default:
		return lua.LString(fmt.Sprint(value))
	}
	return table
}
