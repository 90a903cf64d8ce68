package handlers

import (
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/match"
)

func TestADeliveryThatWasTakenOverIsShownOnce(t *testing.T) {
	on := func(replica string, outcome delivery.Answer) share {
		return share{Deliveries: []sharedDelivery{{history.Delivery{Summary: delivery.Summary{ID: "a"}, Outcome: outcome}, replica}}}
	}
	for _, pair := range [][2]share{{on("first", "refreshed"), on("heir", "resumed")}, {on("heir", "resumed"), on("first", "refreshed")}} {
		pair[0].add(pair[1])
		if got := pair[0].Deliveries; len(got) != 1 || got[0].Replica != "heir" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestThePageSaysWhatIsStalledAndWhatIsCut(t *testing.T) {
	shown := newView(&report{
		Deliveries: []sharedDelivery{{Delivery: history.Delivery{
			Summary: delivery.Summary{ID: "a", Matched: 9}, Headline: controller.Asked, StalledSeconds: 240,
		}}, {Delivery: history.Delivery{
			Summary: delivery.Summary{ID: "b", Matched: 9}, Headline: controller.Failed, Outcomes: map[controller.Word]int{controller.Failed: 2},
			Decisions: []history.Object{{Outcome: controller.Outcome{Word: controller.Failed}}},
		}}},
		Index: match.Inventory{RepositoryCount: 2, Repositories: make([]match.Followed, 1), ProblemCount: 5, Problems: make([]match.Problem, 1)},
	}, search{})
	var page strings.Builder
	if err := NewStatus(Parts{}, About{}, nil, nil).page.Execute(&page, shown); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{">stalled<", "waited 4m0s for Argo CD", "and 1 more failure", "Only the 1 most followed", "the first 1 of 5"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestInvisibleCharactersAreShownAsEscapes(t *testing.T) {
	if got, want := visible("é\u202e\u200b\u3164\x1b"), `é\u202e\u200b\u3164\x1b`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
