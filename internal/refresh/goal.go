package refresh

import (
	"slices"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
)

// goal is the commit that one source of an Application must come to show.
type goal struct {
	*remote
	// from is the revision that it showed when the delivery came.
	from string
	// needsRequest is set where showing the commit is not enough by itself.
	needsRequest bool
}

// goals makes those of one delivery.
type goals struct {
	*Refresher
	work    *Work
	remotes map[*match.Goal]*remote
}

func (r *Refresher) goalsOf(work *Work) goals { return goals{r, work, map[*match.Goal]*remote{}} }

func (g goals) forApplication(matched *match.Goal, app argocd.State, urgent bool) *goal {
	if matched == nil {
		return nil
	}
	at := g.remotes[matched]
	if at == nil {
		at = &remote{Goal: matched, work: g.work, lineage: g.lineages.record(&g.work.delivery.Event, matched.Ref)}
		g.remotes[matched] = at
	}
	made := &goal{remote: at, from: app.Revision(matched.Source)}
	stands := made.compare(app)
	if !matched.Sure && stands == unknown {
		// Nothing shows that it follows this ref, so its revision may rightly stay put.
		return nil
	}
	if d := g.work.delivery; d.Resumed {
		// The journal keeps pushes to one ref apart when their order is not known.
		made.needsRequest = slices.ContainsFunc(d.Event.Refs, func(ref event.Ref) bool {
			return ref.Name == matched.Ref.Name && ref.After != matched.Ref.After
		})
	} else {
		// A redelivery refreshes again. A push of a commit that the ref has left may be
		// one too, or a force push back to it.
		made.needsRequest = (urgent && stands == same) || at.lineage.movedOnFrom(matched.Ref.After)
	}
	return made
}

func (g *goal) compare(app argocd.State) order {
	return g.lineage.compare(app.Revision(g.Source), g.Ref.After)
}

// shownBy reports whether an Application is surely at the commit, or past it.
func (g *goal) shownBy(app argocd.State) bool { return g.compare(app) >= same }

// reachedBy is for an Application that has served a request since the push. If that
// moved it to a commit that no delivery has named, that commit came later.
func (g *goal) reachedBy(app argocd.State) bool {
	return g.shownBy(app) || (g.compare(app) == unknown && app.Revision(g.Source) != g.from)
}

// replaces reports whether two goals, either of which may be nil, are about one thing.
func (g *goal) replaces(earlier *goal) bool {
	if g == nil || earlier == nil {
		return g == earlier
	}
	return g.lineage == earlier.lineage && g.Source == earlier.Source
}

// inherit keeps the later commit, since deliveries may come out of order.
func (g *goal) inherit(earlier *goal) {
	if g == nil {
		return
	}
	switch g.lineage.compare(earlier.Ref.After, g.Ref.After) {
	case later:
		g.remote = earlier.remote
	case unknown:
		// Either may be the later, so showing one of them proves nothing.
		g.needsRequest = true
		if earlier.work.delivery.Received.After(g.work.delivery.Received) {
			g.remote = earlier.remote
		}
	}
	g.needsRequest = g.needsRequest || earlier.needsRequest
}
