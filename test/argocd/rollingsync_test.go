//go:build argocd

package argocd

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

func TestNoStepOfARollingSyncSeesACommitBeforeAnEarlierStep(t *testing.T) {
	t.Parallel()
	const steps = 3
	perStep := harness.Size(t, "STEP_APPS", 3)
	// Names sort against the steps, so that no accident puts them in order.
	name := func(step, i int) string { return fmt.Sprintf("app-%d-%d", steps-step, i) }
	manifest := func(step, i, version int) harness.Files {
		return harness.Manifest(fmt.Sprint("step-", step), name(step, i), strconv.Itoa(version))
	}
	files, stepOf := harness.Files{}, map[string]int{}
	for i := range steps * perStep {
		maps.Copy(files, manifest(i/perStep, i, 0))
		stepOf[name(i/perStep, i)] = i / perStep
	}

	s := newStage(t, files)
	apps, configMaps, replica := s.WatchApps(), s.WatchConfigMaps(), s.serve()
	s.Apply(s.DeployingSet("deploy", harness.Directories(s.repository.URL, "step-*/*"), harness.Source(s.repository.URL, "HEAD", "{{path}}")) +
		"  strategy: {type: RollingSync, rollingSync: {steps: [" + strings.Join(harness.Many(steps, func(step int) string {
		return fmt.Sprintf("{matchExpressions: [{key: group, operator: In, values: [step-%d]}]}", step)
	}), ", ") + "]}}\n")
	rolledOut := func() bool {
		return harness.Within(patience, func() bool {
			return apps.Count(func(app harness.Seen) bool {
				return app.At(s.repository.Head()) && app.Status.Sync.Status == "Synced" && app.Status.OperationState.Phase == "Succeeded"
			}) == len(stepOf)
		})
	}
	if !rolledOut() {
		t.Fatalf("the first rollout does not end: %v", s.Get(harness.SetKind, "deploy").Object["status"])
	}

	var overtaken atomic.Bool
	apps.Listen(func(app harness.Seen) {
		head := s.repository.Head()
		if app.At(head) && apps.Count(func(other harness.Seen) bool {
			return stepOf[other.Metadata.Name] < stepOf[app.Metadata.Name] && !other.At(head)
		}) > 0 {
			overtaken.Store(true)
		}
	})
	trials, lost := harness.Size(t, "TRIALS", 4), 0
	for version := 1; version <= trials; version++ {
		// The refresh that follows a sync would see the next commit unasked.
		harness.Eventually(t, "Argo CD leaves Git alone", harness.Unchanged(3*time.Second, s.repository.Requests))
		overtaken.Store(false)
		// Only the last step changes, which tempts refnudge to put it first.
		last := len(stepOf) - 1
		s.deliver(replica, s.repository.Commit(manifest(steps-1, last, version)))
		ended := rolledOut() && harness.Within(time.Minute, func() bool {
			return configMaps.Get(name(steps-1, last)).Data["version"] == strconv.Itoa(version)
		})
		if !ended || overtaken.Load() {
			t.Logf("push %d: rolled out: %t, out of order: %t", version, ended, overtaken.Load())
			lost++
		}
	}
	expectNoLoss(t, lost, trials)
}
