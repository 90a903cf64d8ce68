package history_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
)

// scene is some Applications, whose transitions and later versions the test plays.
type scene struct {
	*history.History
	cache   *argocd.Cache
	index   *match.Index
	log     *observer.ObservedLogs
	version int
}

const (
	first, second = "aaaaaaaaaaaa", "bbbbbbbbbbbb"
	outOfSync     = `"status":"OutOfSync"},"operationState":{"phase":"Running"`
	progressing   = `"status":"Synced"},"health":{"status":"Progressing"`
	healthy       = `"status":"Synced"},"health":{"status":"Healthy"`
	syncFailed    = `"status":"OutOfSync"},"operationState":{"phase":"Failed","message":"denied","syncResult":{"revision":"` + first + `"}`
)

func play(t *testing.T, apps int, body func(*testing.T, *scene)) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.InfoLevel)
		s := &scene{cache: argocd.NewCache(), index: match.NewIndex(nil), log: logs}
		s.History = history.New(history.Options{Cache: s.cache, Concluded: history.LogOutcome(zap.New(core))})
		s.cache.Notify(s.Observe)
		for i := range apps {
			_ = s.index.Put(s.show(i, "", healthy))
		}
		body(t, s)
	})
}

func (s *scene) show(app int, revision, status string) *argocd.Object {
	s.version++
	object := argocd.Decode(argocd.Application, fmt.Appendf(nil, `{"metadata":{"name":"app-%05d","resourceVersion":"%d"},`+
		`"spec":{"source":{"repoURL":"https://h/a/b","path":"%[1]d"}},"status":{"sync":{"revision":%[3]q,%[4]s}}}`, app, s.version, revision, status))
	s.cache.Put(object)
	return object
}

func (s *scene) deliver(e event.Event) *delivery.Delivery {
	time.Sleep(time.Second)
	d := delivery.New(e, time.Now())
	d.Result = s.index.Match(&d.Event, limits.ShownDecisions)
	s.Begin(d)
	return d
}

func (s *scene) push(commit string, files ...string) *delivery.Delivery {
	return s.deliver(event.Event{Kind: event.Push, Repos: []repo.ID{{Host: "h", Path: "a/b"}}, DefaultBranch: "main", Files: files,
		Refs: []event.Ref{{Type: event.Branch, Name: "main", After: commit}}})
}

func (s *scene) step(d *delivery.Delivery, app int, step delivery.Step, detail string) {
	state, _ := s.cache.Get(d.Targets[app].Key)
	s.Note(delivery.Transition{Delivery: d, Target: app, Step: step, Detail: detail, Compared: true, State: state})
}

func (s *scene) see(d *delivery.Delivery, revision, status string) {
	s.show(0, revision, status)
	s.step(d, 0, delivery.Seen, "")
}

func (s *scene) find(d *delivery.Delivery) history.Delivery {
	return s.Search(d.ID, limits.ShownDecisions)[0]
}

func TestWhatCameOfACommit(t *testing.T) {
	for want, scenario := range map[string]func(*scene, *delivery.Delivery){
		"waiting/pending: forbidden":   func(s *scene, d *delivery.Delivery) { s.step(d, 0, delivery.Pending, "forbidden") },
		"asked/stored: ":               func(s *scene, d *delivery.Delivery) { s.step(d, 0, delivery.Stored, "") },
		"seen/picked_up: syncing":      func(s *scene, d *delivery.Delivery) { s.see(d, first, outOfSync) },
		"synced/picked_up: its health": func(s *scene, d *delivery.Delivery) { s.see(d, first, outOfSync); s.show(0, first, progressing) },
		"healthy/picked_up: ": func(s *scene, d *delivery.Delivery) {
			s.see(d, first, healthy)
			s.show(0, first, syncFailed)
		},
		"failed/failed: sync Failed: denied": func(s *scene, d *delivery.Delivery) {
			s.see(d, first, outOfSync)
			s.show(0, first, syncFailed)
			s.see(s.push(second), second, healthy)
		},
		"failed/failed: ComparisonError": func(s *scene, d *delivery.Delivery) {
			s.step(d, 0, delivery.Failed, "ComparisonError")
			s.see(s.push(second), second, healthy)
		},
		"out_of_sync/picked_up: it does not sync by itself": func(s *scene, d *delivery.Delivery) { s.see(d, first, `"status":"OutOfSync"`) },
		"seen/picked_up: overtaken by a later change":       func(s *scene, d *delivery.Delivery) { s.see(d, first, outOfSync); s.show(0, second, healthy) },
		"seen/picked_up: overtaken by bbbb": func(s *scene, d *delivery.Delivery) {
			later := s.push(second)
			s.step(d, 0, delivery.Merged, "")
			s.step(later, 0, delivery.Failed, "the later push is broken")
		},
		"healthy/picked_up:": func(s *scene, d *delivery.Delivery) {
			again := s.push(first)
			s.step(d, 0, delivery.Merged, "")
			s.see(again, first, healthy)
		},
		"unknown/gave_up: no answer": func(s *scene, d *delivery.Delivery) { s.step(d, 0, delivery.GaveUp, "no answer") },
	} {
		play(t, 1, func(t *testing.T, s *scene) {
			d := s.push(first)
			scenario(s, d)
			time.Sleep(time.Hour)
			object := s.find(d).Decisions[0]
			if got := fmt.Sprintf("%s/%s: %s", object.Word, object.Result, object.Detail); !strings.HasPrefix(got, want) || s.find(d).Headline != object.Word {
				t.Errorf("got %q under %q, want %q", got, s.find(d).Headline, want)
			}
			if lines := s.log.FilterField(zap.String("id", d.ID)).Len(); lines != 1 {
				t.Errorf("%s: %d outcome lines", want, lines)
			}
		})
	}
}

func TestFailuresAndChangedApplicationsComeFirstAndAnyCanBeFound(t *testing.T) {
	play(t, 80, func(t *testing.T, s *scene) {
		d := s.push(first, "60/values.yaml")
		s.step(d, 72, delivery.Failed, "broken")
		if got := s.find(d); got.Decisions[0].Name != "app-00072" || got.Decisions[1].Name != "app-00060" || got.Omitted != 30 || got.Headline != "failed" {
			t.Errorf("got %+v", got)
		}
		if got := s.Search("AAAA app-00079", 5); len(got) != 1 || got[0].Decisions[0].Name != "app-00079" || len(s.Search("app-9", 5)) != 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestTheOutcomeLineIsBoundedHoweverLargeThePush(t *testing.T) {
	play(t, 500, func(t *testing.T, s *scene) {
		d := s.push(first)
		for i := range d.Targets {
			s.step(d, i, delivery.Failed, strings.Repeat("x", 1000))
		}
		line := fmt.Sprint(s.log.All()[0].ContextMap())
		if len(line) > 8000 || !strings.Contains(line, "failed:500") || !strings.Contains(line, "app-00019") || !strings.Contains(line, first) {
			t.Errorf("%d bytes: %.600s", len(line), line)
		}
	})
}

func TestARequestThatArgoCDLeavesAloneShowsTheTimeWaited(t *testing.T) {
	play(t, 1, func(t *testing.T, s *scene) {
		d := s.push(first)
		s.step(d, 0, delivery.Stored, "")
		time.Sleep(4 * time.Minute)
		if got := s.find(d).StalledSeconds; got != 240 {
			t.Errorf("got %d", got)
		}
	})
}

func TestNoiseIsGroupedAndPushesOutNoRealDelivery(t *testing.T) {
	play(t, 1, func(t *testing.T, s *scene) {
		d := s.push(first)
		for i := range 1000 {
			s.deliver(event.Event{Ignored: "a ping"})
			s.deliver(event.Event{Kind: event.Push, Repos: []repo.ID{{Host: "h", Path: fmt.Sprint(i)}}})
		}
		if all := s.Search("", 1); len(all) != 2+limits.RecentNoise || all[1].Count != 1000 || all[len(all)-1].ID != d.ID {
			t.Errorf("%d deliveries: %+v", len(all), all[1])
		}
		if !s.Heard(repo.ID{Host: "h", Path: "a/" + repo.Wildcard}).Equal(d.Received) || !s.Heard(repo.ID{Host: "h", Path: "a/c"}).IsZero() {
			t.Error("the wrong repositories were heard from")
		}
	})

	var rejections history.Rejections
	rejections.Add(history.Rejection{Sender: "github", Code: "not_verified"})
	for range 1000 {
		rejections.Add(history.Rejection{Sender: "unknown", Code: "unknown_sender"})
	}
	if got := rejections.Recent(); len(got) != 2 || got[0].Count != 1000 {
		t.Errorf("got %+v", got)
	}
}

func TestLargePushesAreForgottenSoonerAndStillLogged(t *testing.T) {
	play(t, 5000, func(t *testing.T, s *scene) {
		for range 25 {
			s.push(first)
		}
		if kept := len(s.Search("", 1)); kept != limits.RecentTargets/5000 || s.log.Len() != 25-kept {
			t.Errorf("%d kept, %d logged", kept, s.log.Len())
		}
		if s.Close(); s.log.Len() != 25 {
			t.Errorf("%d logged after Close", s.log.Len())
		}
	})
}
