package progress

import (
	"slices"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
)

func object(name string, word controller.Word) Object {
	return Object{Key: argocd.Key{Kind: argocd.Application, Name: name}, Outcome: controller.Outcome{Word: word}}
}

func TestEachLevelAsksForNoMoreAndNoLessThanItsName(t *testing.T) {
	for _, c := range []struct {
		kind    argocd.Kind
		outcome controller.Outcome
		// want is at seen, synced and healthy.
		want [3]Standing
	}{
		{argocd.Application, controller.Outcome{Word: controller.Asked}, [3]Standing{Pending, Pending, Pending}},
		{argocd.Application, controller.Outcome{Word: controller.Unknown, AtRest: true}, [3]Standing{Pending, Pending, Pending}},
		{argocd.Application, controller.Outcome{Word: "a later release's"}, [3]Standing{Pending, Pending, Pending}},
		{argocd.Application, controller.Outcome{Word: controller.Seen}, [3]Standing{Reached, Pending, Pending}},
		{argocd.ApplicationSet, controller.Outcome{Word: controller.Seen}, [3]Standing{Reached, Reached, Reached}},
		{argocd.Application, controller.Outcome{Word: controller.OutOfSync}, [3]Standing{Reached, Pending, Pending}},
		{argocd.Application, controller.Outcome{Word: controller.OutOfSync, AtRest: true}, [3]Standing{Reached, Manual, Manual}},
		{argocd.Application, controller.Outcome{Word: controller.Synced, Deployed: true}, [3]Standing{Reached, Reached, Pending}},
		{argocd.Application, controller.Outcome{Word: controller.Synced, Deployed: true, Degraded: true}, [3]Standing{Reached, Reached, Failed}},
		{argocd.Application, controller.Outcome{Word: controller.Failed, Deployed: true, Degraded: true}, [3]Standing{Reached, Reached, Failed}},
		{argocd.Application, controller.Outcome{Word: controller.Healthy, Deployed: true}, [3]Standing{Reached, Reached, Reached}},
		{argocd.Application, controller.Outcome{Word: controller.Failed}, [3]Standing{Failed, Failed, Failed}},
	} {
		for i, level := range []Level{Seen, Synced, Healthy} {
			if got := level.judge(Object{Key: argocd.Key{Kind: c.kind}, Outcome: c.outcome}); got != c.want[i] {
				t.Errorf("%s %+v at %s: got %s, want %s", c.kind, c.outcome, level, got, c.want[i])
			}
		}
	}
}

func TestReplicasThatDisagreeUndoNothingAndHideNothing(t *testing.T) {
	done, asked, failed, other := object("a", controller.Healthy), object("a", controller.Asked), object("a", controller.Failed), object("b", controller.Asked)
	for name, c := range map[string]struct {
		reports [][]Object
		want    Standing
	}{
		"nothing is no success":      {[][]Object{{}, {}}, Pending},
		"reached stays":              {[][]Object{{done}, {asked}, {}, {}}, Reached},
		"failed stays":               {[][]Object{{failed, other}, {done, other}}, Failed},
		"left out once still counts": {[][]Object{{done, other}, {done}, {done, other}, {done}}, Pending},
		"deleted is not waited for":  {[][]Object{{done, other}, {done}, {done}}, Reached},
	} {
		tally := NewTally(Synced)
		for _, objects := range c.reports {
			tally.Add(Report{objects})
		}
		if got := tally.Standing(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestFailuresComeFirstAndThenWhatChanged(t *testing.T) {
	changed := object("c", controller.Healthy)
	changed.Changed = true
	var names []string
	for _, row := range NewTally(Synced).Add(Report{[]Object{object("a", controller.Healthy), object("b", controller.Asked), changed, object("d", controller.Failed)}}) {
		names = append(names, row.Name)
	}
	if !slices.Equal(names, []string{"d", "c", "b", "a"}) {
		t.Errorf("got %q", names)
	}
}
