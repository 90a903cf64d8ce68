package journal

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/repo"
)

func push(before, after string, files ...string) Entry {
	return Entry{ID: "id", Received: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), Event: event.Event{
		Sender: "github", Kind: event.Push, Repos: []repo.ID{{Host: "github.com", Path: "acme/deploy"}}, DefaultBranch: "main",
		Refs: []event.Ref{{Type: event.Branch, Name: "main", Before: before, After: after}}, Files: files, AllFiles: len(files) > 0,
	}}
}

// Users' clusters hold this text, so every later release must read it.
const format1 = `{"format":1,"renewed":"2026-03-04T05:06:08Z","entries":[{"id":"id","received":"2026-03-04T05:06:07Z","event":{"sender":"github","kind":"push",` +
	`"repos":[{"host":"github.com","path":"acme/deploy"}],"defaultBranch":"main","refs":[{"type":1,"name":"main","before":"aaaaaaa","after":"bbbbbbb"}],` +
	`"files":["web/values.yaml"],"allFiles":true}}]}`

func TestFormat1IsReadWhole(t *testing.T) {
	got, err := parsePage(format1)
	if diff := cmp.Diff(got.Entries, []Entry{push("aaaaaaa", "bbbbbbb", "web/values.yaml")}); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if written := string(kube.JSON(got)); written != format1 {
		t.Errorf("it is written as %s", written)
	}
}

func TestOtherTextIsNoPage(t *testing.T) {
	for _, text := range []string{"a note", "{}", `{"format":2}`, `{"format":1,"entries":[{}]}`} {
		if _, err := parsePage(text); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func TestMergedPushesKeepTheLaterCommitAndEveryFile(t *testing.T) {
	first, second := push("a", "b", "web"), push("b", "c", "api", "web")
	want := push("a", "c", "api", "web")
	want.Event.Refs[0].Commits = []string{"b"}
	for _, got := range []Entry{second.After(first), first.After(second)} {
		if diff := cmp.Diff(got, want); diff != "" {
			t.Error(diff)
		}
	}
	if got := push("b", "a").After(first); got.Event.Refs[0].After != "a" || got.Event.AllFiles {
		t.Errorf("a force push back, with no files: %+v", got)
	}
}

func TestAnEntryIsCutOnlyInWaysThatRefreshMore(t *testing.T) {
	large := push("a", "b")
	for i := range 5000 {
		large.Event.Files, large.Event.AllFiles = append(large.Event.Files, fmt.Sprint("apps/", i)), true
		large.Event.Refs = append(large.Event.Refs, event.Ref{Name: fmt.Sprint(i)})
	}
	got := large.Bounded()
	if size := len(kube.JSON(got)); size > 3000 || got.Event.AllFiles || got.Event.Refs[0].Type != event.EveryRef {
		t.Errorf("%d bytes: %+v", size, got)
	}
}

func TestAFullJournalSaysSo(t *testing.T) {
	j := New(Options{Metrics: metrics.New("test"), Log: zap.NewNop()})
	for i := range 3000 {
		entry := push("a", "b")
		entry.Event.Refs[0].Name = fmt.Sprint("branch-", i)
		j.Open(entry)
	}
	if err := j.HandOver(context.Background()); err == nil || !strings.Contains(err.Error(), "full") {
		t.Errorf("got %v", err)
	}
}

func TestPushesOfUnknownOrderAreKeptApartAndBounded(t *testing.T) {
	merged := push("c", "d")
	for i := range 30 {
		merged = push(fmt.Sprint("a", i), fmt.Sprint("b", i)).After(merged)
	}
	if refs := merged.Event.Refs; len(refs) != 1+keptApart || refs[0].After != "b29" || refs[0].Commits != nil || merged.Topic() != new(push("c", "d")).Topic() {
		t.Errorf("got %+v", refs)
	}
}

func TestWorkIsUnfinishedWhileAnySendersDeliveryForTheRefIs(t *testing.T) {
	j, fromCI := New(Options{Metrics: metrics.New("test")}), push("", "b").Event
	j.readAt, fromCI.Sender, fromCI.Refs[0].Type = time.Now(), "generic", event.BranchOrTag
	release := j.Open(push("a", "b"))
	if j.Finished(&fromCI, time.Time{}) {
		t.Error("finished while the hook's delivery is open")
	}
	if release(); !j.Finished(&fromCI, time.Time{}) {
		t.Error("not finished after it")
	}
}
