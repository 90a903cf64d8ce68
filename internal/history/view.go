package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
)

// stalledAfter is longer than any pause of refnudge's own between two requests.
const stalledAfter = time.Minute

// Delivery is a remembered one as it now stands.
type Delivery struct {
	delivery.Summary
	// Outcome is empty until the reply is sent.
	Outcome delivery.Answer `json:"outcome"`
	// Count is how many ignored deliveries it stands for, if more than itself.
	Count int `json:"count,omitzero"`
	// Headline is the most pressing outcome among its objects, and Outcomes counts each.
	Headline controller.Word         `json:"headline,omitempty"`
	Outcomes map[controller.Word]int `json:"outcomes,omitempty"`
	// StalledSeconds is how long Argo CD has left its requests alone, once that is long.
	StalledSeconds int `json:"stalledSeconds,omitzero"`
	// Decisions are the objects that were searched for, the failures, the changed
	// Applications, the others and then the near misses. Omitted counts those left out.
	Decisions []Object `json:"decisions"`
	Omitted   int      `json:"omitted,omitzero"`
}

// Object is a match or a near miss, and what has come of it.
type Object struct {
	delivery.Decision
	controller.Outcome
	Changed bool `json:"changed,omitzero"`
	// StoredMillis runs from the delivery to the write, and PickedUpMillis from
	// the write to Argo CD's removal of the annotation.
	StoredMillis   int64 `json:"storedAfterMs,omitzero"`
	PickedUpMillis int64 `json:"pickedUpAfterMs,omitzero"`
	// Error is from Kubernetes while the result is pending, and from Argo CD after that.
	Error string `json:"error,omitempty"`
}

// Search returns the deliveries, newest first, whose hook, repository, refs, commit, ids or
// objects hold each word of the text. Each shows at most limit objects.
func (h *History) Search(text string, limit int) []Delivery {
	words := strings.Fields(strings.ToLower(text))
	h.mu.Lock()
	defer h.mu.Unlock()
	found := []Delivery{}
	for _, r := range slices.Concat(h.matched, h.unmatched, h.ignored) {
		summary := r.Summarise()
		own := strings.ToLower(strings.Join(append(summary.Refs, summary.Repository, summary.Commit, summary.ID, summary.SenderID, summary.Hook), " "))
		sought := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(own, word) })
		if len(sought) == 0 || r.names(sought) {
			// With only the delivery's own words, an object may still be named by the last.
			if len(sought) == 0 {
				sought = words[max(0, len(words)-1):]
			}
			found = append(found, r.view(sought, limit))
		}
	}
	slices.SortStableFunc(found, func(a, b Delivery) int { return b.Received.Compare(a.Received) })
	return found
}

func holds(key argocd.Key, words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(key.Path(), word) })
}

func (r *record) names(words []string) bool {
	for i := range max(len(r.Targets), len(r.Decisions)) {
		if holds(r.keyAt(i), words) {
			return true
		}
	}
	return false
}

// keyAt counts on from the targets into the near misses.
func (r *record) keyAt(i int) argocd.Key {
	if i < len(r.Targets) {
		return r.Targets[i].Key
	}
	return r.Decisions[i].Key()
}

func (r *record) view(sought []string, limit int) Delivery {
	shown := Delivery{Summary: r.Summarise(), Outcome: r.reply, Decisions: []Object{}}
	if r.count > 1 {
		shown.Count = r.count
	}
	r.sumUp(&shown)

	// Only the first of each rank can be shown, so a push to thousands needs no sorting.
	var byRank [ranks][]int
	for i := range max(len(r.Targets), len(r.Decisions)) {
		if rank := &byRank[r.rankAt(i, sought)]; len(*rank) < limit {
			*rank = append(*rank, i)
		}
	}
	first := slices.Concat(byRank[:]...)
	for _, i := range first[:min(len(first), limit)] {
		shown.Decisions = append(shown.Decisions, r.objectAt(i))
	}
	shown.Omitted = shown.Matched + shown.NearMisses - len(shown.Decisions)
	return shown
}

const ranks = 7

func (r *record) rankAt(i int, sought []string) int {
	switch {
	case holds(r.keyAt(i), sought):
		return 0
	case i >= len(r.rows):
		return 6
	case r.rows[i].Word == controller.Failed:
		return 1
	case r.rows[i].Word == controller.Unknown:
		return 2
	case r.rows[i].target.Changed:
		return 3
	case r.rows[i].Word != controller.Healthy:
		return 4
	default:
		return 5
	}
}

func (r *record) objectAt(i int) Object {
	if i >= len(r.rows) {
		return Object{Decision: delivery.Word(r.Decisions[i], delivery.Skipped)}
	}
	at := &r.rows[i]
	object := Object{
		Decision: delivery.Decision{Key: at.target.Key, Result: at.step, Reason: "it follows what was pushed"},
		Outcome:  at.Outcome, Changed: at.target.Changed, StoredMillis: at.storedMillis, PickedUpMillis: at.pickedUpMillis,
	}
	if i < len(r.Decisions) {
		object.Reason = r.Decisions[i].Reason()
	}
	// The result speaks of the request alone, in the words that it has always had.
	switch {
	case at.Word == controller.Failed:
		object.Result, object.Error = delivery.Failed, at.Detail
	case at.step == delivery.Seen:
		object.Result = delivery.PickedUp
	case at.step == delivery.Pending || at.step == delivery.Stored:
		object.Error = at.Detail
	}
	return object
}

func (r *record) sumUp(shown *Delivery) {
	if r.DryRun || len(r.rows) == 0 {
		return
	}
	pressing := []controller.Word{
		controller.Failed, controller.Asked, controller.Waiting, controller.Unknown,
		controller.OutOfSync, controller.Seen, controller.Synced, controller.Healthy,
	}
	shown.Outcomes = map[controller.Word]int{}
	untouched, first := false, len(pressing)
	for i := range r.rows {
		at := &r.rows[i]
		shown.Outcomes[at.Word]++
		untouched = untouched || (!at.step.Final() && at.step != delivery.PickedUp)
		// A set goes no further than seen, which must not hide its Applications' health.
		if at.Word != controller.Seen || at.target.Kind == argocd.Application {
			first = min(first, slices.Index(pressing, at.Word))
		}
	}
	shown.Headline = cmp.Or(append(pressing, "")[first], controller.Seen)
	if waited := time.Since(r.movedAt); untouched && waited >= stalledAfter {
		shown.StalledSeconds = int(waited.Seconds())
	}
}
