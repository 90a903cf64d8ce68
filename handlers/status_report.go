package handlers

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/peers"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

// search is what every replica is asked.
type search struct {
	// id chooses one delivery, and text then only orders its objects.
	id, text string
	// objects is how many to give of each delivery.
	objects int
}

// share is one replica's answer, or the sum of several.
type share struct {
	Deliveries []sharedDelivery     `json:"deliveries"`
	Rejections []history.Rejection  `json:"rejections"`
	Heard      map[string]time.Time `json:"heard"`
}

type sharedDelivery struct {
	history.Delivery
	Replica string `json:"replica"`
}

// report is what all replicas know.
type report struct {
	About
	Now        time.Time           `json:"now"`
	Ready      bool                `json:"ready"`
	Reason     string              `json:"reason,omitempty"`
	Replicas   []replicaReport     `json:"replicas"`
	Senders    []senderReport      `json:"senders"`
	Hooks      []hookReport        `json:"hooks,omitempty"`
	Index      match.Inventory     `json:"index"`
	Deliveries []sharedDelivery    `json:"deliveries"`
	Rejections []history.Rejection `json:"rejections"`
}

type replicaReport struct {
	Name string `json:"name"`
	// Error is set if it did not answer.
	Error string `json:"error,omitempty"`
}

type senderReport struct {
	Name   string        `json:"name"`
	Access scm.Access    `json:"access"`
	Keys   []secrets.Key `json:"secretKeys"`
}

type hookReport struct {
	Name  string   `json:"name"`
	Repos []string `json:"repos"`
	// Senders are those that have a secret.
	Senders []string `json:"senders"`
}

func reportOn(hook *hooks.Hook) hookReport {
	r := hookReport{Name: hook.Name, Senders: []string{}}
	for _, pattern := range hook.Scope {
		r.Repos = append(r.Repos, strings.ReplaceAll(pattern.String(), repo.Wildcard, "*"))
	}
	for _, sender := range hook.Receiver.Senders() {
		if hook.Receiver.Access(sender) == scm.Signed {
			r.Senders = append(r.Senders, sender.Name)
		}
	}
	return r
}

// Shared answers the other replicas with what this one alone knows.
func (s *Status) Shared() http.Handler {
	return s.peers.Guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		objects, _ := strconv.Atoi(query.Get("objects"))
		asked := search{query.Get("id"), query.Get("q"), min(max(objects, 0), limits.DetailedObjects)}
		writeJSON(w, http.StatusOK, s.share(asked, s.Index.Inventory(limits.ListedRepositories)))
	}))
}

func (s *Status) share(asked search, index match.Inventory) *share {
	own := &share{Deliveries: []sharedDelivery{}, Rejections: s.Rejections.Recent(), Heard: map[string]time.Time{}}
	found := s.History.Search(asked.id+" "+asked.text, asked.objects)
	if asked.id != "" && len(found) == 0 {
		found = s.History.Search(asked.id, asked.objects)
	}
	for _, d := range found {
		if asked.id == "" || asked.id == d.ID {
			own.Deliveries = append(own.Deliveries, sharedDelivery{d, s.about.Replica})
		}
	}
	for _, followed := range index.Repositories {
		if at := s.History.Heard(followed.ID); !at.IsZero() {
			own.Heard[followed.Repository] = at
		}
	}
	return own
}

func (s *Status) report(ctx context.Context, asked search) *report {
	r := &report{
		About: s.about, Now: time.Now(), Reason: s.unready(),
		Index: s.Index.Inventory(limits.ListedRepositories), Replicas: []replicaReport{{Name: s.about.Replica}},
	}
	r.Ready = r.Reason == ""
	for _, sender := range s.Receiver.Senders() {
		r.Senders = append(r.Senders, senderReport{sender.Name, s.Receiver.Access(sender), sender.SecretKeys()})
	}
	for _, hook := range s.Hooks.All() {
		r.Hooks = append(r.Hooks, reportOn(hook))
	}

	all := s.share(asked, r.Index)
	query := url.Values{"id": {asked.id}, "q": {asked.text}, "objects": {strconv.Itoa(asked.objects)}}
	for _, answer := range peers.Ask[share](ctx, s.peers, query.Encode()) {
		replica := replicaReport{Name: answer.Name}
		if answer.Err != nil {
			replica.Error = answer.Err.Error()
		} else {
			all.add(answer.Body)
		}
		r.Replicas = append(r.Replicas, replica)
	}
	r.Deliveries, r.Rejections = all.Deliveries, all.Rejections
	for i, followed := range r.Index.Repositories {
		r.Index.Repositories[i].LastHeard = all.Heard[followed.Repository]
	}
	return r
}

// add takes in another replica's share, and keeps the newest first.
func (s *share) add(other share) {
	s.Deliveries = append(s.Deliveries, other.Deliveries...)
	slices.SortStableFunc(s.Deliveries, func(a, b sharedDelivery) int { return b.Received.Compare(a.Received) })
	s.Deliveries = fold(s.Deliveries, func(d sharedDelivery) string {
		if d.Ignored != "" {
			return d.Hook + " " + d.Sender + " " + d.Ignored
		}
		return d.ID
	}, func(kept *sharedDelivery, d sharedDelivery) {
		if d.Ignored != "" {
			kept.Count = cmp.Or(kept.Count, 1) + cmp.Or(d.Count, 1)
		} else if d.Outcome == delivery.Resumed {
			// The replica that took it over is the one that finishes it.
			*kept = d
		}
	})

	s.Rejections = append(s.Rejections, other.Rejections...)
	slices.SortStableFunc(s.Rejections, func(a, b history.Rejection) int { return b.Received.Compare(a.Received) })
	s.Rejections = fold(s.Rejections, func(r history.Rejection) string { return r.Hook + " " + r.Sender + " " + r.Code },
		func(kept *history.Rejection, r history.Rejection) { kept.Count += r.Count })

	for repository, at := range other.Heard {
		if at.After(s.Heard[repository]) {
			s.Heard[repository] = at
		}
	}
}

// fold keeps the first item of each key, and joins the later ones to it.
func fold[Item any](items []Item, key func(Item) string, join func(kept *Item, later Item)) []Item {
	kept, places := []Item{}, map[string]int{}
	for _, item := range items {
		if place, known := places[key(item)]; known {
			join(&kept[place], item)
		} else {
			places[key(item)], kept = len(kept), append(kept, item)
		}
	}
	return kept
}
