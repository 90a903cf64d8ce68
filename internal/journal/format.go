package journal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
)

// format is the version of a page. Every later release must read it.
const format = 1

// page is what one replica keeps under its own key. Nobody else changes it, so
// replicas never conflict.
type page struct {
	Format int `json:"format"`
	// Renewed is when its replica last wrote it. It is left out by one that has stopped.
	Renewed time.Time `json:"renewed,omitzero"`
	Peer    Peer      `json:"peer,omitzero"`
	Entries []Entry   `json:"entries,omitempty"`
}

// Peer is how one replica reaches and recognises another. It holds no secret.
type Peer struct {
	Name      string `json:"name"`
	Address   string `json:"address"`
	PublicKey string `json:"publicKey"`
}

// Entry is the unfinished deliveries for one repository and ref, as one event.
type Entry struct {
	// Target names the refnudge that is owed them. It is empty for this cluster's work.
	Target string `json:"target,omitempty"`
	// ID and Received are those of the latest.
	ID       string      `json:"id"`
	Received time.Time   `json:"received"`
	Event    event.Event `json:"event"`
}

func parsePage(text string) (page, error) {
	var p page
	err := json.Unmarshal([]byte(text), &p)
	switch {
	case p.Format > format:
		return p, fmt.Errorf("it has format %d, from a later release", p.Format)
	case err == nil && (p.Format != format || slices.ContainsFunc(p.Entries, func(e Entry) bool { return len(e.Event.Repos) == 0 })):
		return p, errors.New("it is not a page of the journal")
	}
	return p, err
}

// Topic is equal for the entries that merge.
func (e *Entry) Topic() string {
	parts := []string{e.Target, e.Event.Sender, string(e.Event.Kind), fmt.Sprint(e.Event.Repos, e.Event.Scopes, e.Event.Request.Number)}
	var refs []string
	for _, ref := range e.Event.Refs {
		refs = append(refs, ref.String())
	}
	slices.Sort(refs)
	return strings.Join(append(parts, slices.Compact(refs)...), "\x00")
}

// keptApart is how many earlier pushes an entry keeps whose order it cannot tell.
const keptApart = 4

// After returns an entry that also refreshes all that an earlier one would.
func (e Entry) After(earlier Entry) Entry {
	now, before := &e.Event, &earlier.Event
	now.Refs = slices.Clone(now.Refs)
	room := len(now.Refs) + keptApart
	for _, ref := range before.Refs {
		if !joinInto(now.Refs, ref) && len(now.Refs) < room {
			now.Refs = append(now.Refs, ref)
		}
	}
	now.Files, now.AllFiles = slices.Concat(now.Files, before.Files), now.AllFiles && before.AllFiles
	now.Change, now.UnderPrefix = max(now.Change, before.Change), now.UnderPrefix || before.UnderPrefix
	now.Route = now.Route.After(before.Route)
	if now.DefaultBranch != before.DefaultBranch {
		now.DefaultBranch = ""
	}
	return e.Bounded()
}

// joinInto makes one push of an earlier one and one of refs, if their commits show
// which followed which. They may have been delivered out of order.
func joinInto(refs []event.Ref, earlier event.Ref) bool {
	for i, ref := range refs {
		switch {
		case ref.String() != earlier.String():
			continue
		case ref.After == earlier.After:
			refs[i] = earlier
		case ref.After == "" || earlier.After == "":
			continue
		case ref.Before == earlier.After:
			refs[i] = chain(earlier, ref)
		case earlier.Before == ref.After:
			refs[i] = chain(ref, earlier)
		default:
			continue
		}
		return true
	}
	return false
}

func chain(first, second event.Ref) event.Ref {
	passed := slices.Concat(second.Commits, []string{first.After}, first.Commits)
	second.Before, second.Commits = first.Before, passed[:min(len(passed), limits.MaxCommits)]
	return second
}

// Bounded cuts an entry down to size, in ways that only ever refresh more.
func (e Entry) Bounded() Entry {
	long := func(ref event.Ref) bool { return len(ref.Name) > limits.MaxText }
	if len(e.Event.Refs) > limits.MaxJournalRefs || slices.ContainsFunc(e.Event.Refs, long) {
		e.Event.Refs = []event.Ref{{Type: event.EveryRef}}
	}
	if len(e.Event.DefaultBranch) > limits.MaxText {
		e.Event.DefaultBranch = ""
	}

	var kept []string
	room := limits.MaxJournalFiles
	for _, file := range e.Event.Files {
		if slices.Contains(kept, file) {
			continue
		}
		if room -= len(file) + len(`"",`); room < 0 {
			e.Event.AllFiles = false
			break
		}
		kept = append(kept, strings.Clone(file))
	}
	slices.Sort(kept)
	e.Event.Files = kept
	return e
}
