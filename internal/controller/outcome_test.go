package controller_test

import (
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
)

func TestDeploymentBlamesACommitOnlyForItsOwnSync(t *testing.T) {
	type (
		app     = argocd.State
		sync    = argocd.Operation
		outcome = controller.Outcome
	)
	done := sync{Phase: "Succeeded", Current: true}
	for name, c := range map[string]struct {
		app     app
		rolling bool
		// want's Detail is a part of the whole.
		want outcome
	}{
		"broken manifest":     {app: app{Failure: "bad YAML", Sync: "Unknown"}, want: outcome{Word: controller.Failed, Detail: "bad YAML", AtRest: true}},
		"hooks still run":     {app: app{Sync: "Synced", Health: "Healthy", Operation: sync{UnderWay: true}}, want: outcome{Word: controller.Seen}},
		"failed hook":         {app: app{Sync: "Synced", Operation: sync{Phase: "Failed", Message: "hook", Current: true}}, want: outcome{Word: controller.Failed, Detail: "hook", AtRest: true}},
		"earlier failed sync": {app: app{Sync: "OutOfSync", AutoSync: true, Operation: sync{Phase: "Failed"}}, want: outcome{Word: controller.OutOfSync}},
		"sync error":          {app: app{Sync: "OutOfSync", Operation: sync{Error: "would wipe"}}, want: outcome{Word: controller.Failed, Detail: "would wipe", AtRest: true}},
		"healthy":             {app: app{Sync: "Synced", Health: "Healthy"}, want: outcome{Word: controller.Healthy, Deployed: true, AtRest: true}},
		"progressing":         {app: app{Sync: "Synced", Health: "Progressing", Operation: done}, want: outcome{Word: controller.Synced, Deployed: true}},
		"degraded by it":      {app: app{Sync: "Synced", Health: "Degraded", Operation: done}, want: outcome{Word: controller.Failed, Deployed: true, AtRest: true, Degraded: true}},
		"degraded before":     {app: app{Sync: "Synced", Health: "Degraded"}, want: outcome{Word: controller.Synced, Deployed: true, AtRest: true, Degraded: true}},
		"just synced":         {app: app{Sync: "OutOfSync", Operation: done}, want: outcome{Word: controller.OutOfSync}},
		"manual":              {app: app{Sync: "OutOfSync"}, want: outcome{Word: controller.OutOfSync, Detail: "by itself", AtRest: true}},
		"in a RollingSync":    {app: app{Sync: "OutOfSync"}, rolling: true, want: outcome{Word: controller.Seen, Detail: "its step"}},
	} {
		got := controller.Deployment(c.app, c.rolling)
		if strings.Contains(got.Detail, c.want.Detail) {
			got.Detail = c.want.Detail
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
