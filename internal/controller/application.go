package controller

import (
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
)

// The application controller reads every value but "hard" as a normal refresh.
const normal, normalAgain, hard = "normal", "normal-again", "hard"

// Request is what is asked of an Application besides a normal refresh.
type Request struct {
	Hydrate bool
	// Hard also bypasses the cache of manifests.
	Hard bool
}

// And joins two requests.
func (r Request) And(other Request) Request {
	return Request{Hydrate: r.Hydrate || other.Hydrate, Hard: r.Hard || other.Hard}
}

// Busy reports whether Argo CD is working on an Application, and would delete this
// request along with the one that it has.
func Busy(app argocd.State, request Request) bool {
	return app.Refreshing() || (request.Hydrate && (app.Has(argocd.HydrateAnnotation) || app.Hydration == "Hydrating"))
}

// AskApplication is the write for one that is not Busy. Its condition means that a
// hard refresh which has come since is not overwritten.
func AskApplication(app argocd.State, request Request) argocd.Patch {
	annotations := map[string]*string{argocd.RefreshAnnotation: new(normal)}
	// A reminder that was cut short leaves it, and before 3.6 Argo CD never removes it.
	annotations[argocd.TimestampAnnotation] = nil
	if request.Hard {
		annotations[argocd.RefreshAnnotation] = new(hard)
	}
	if request.Hydrate {
		annotations[argocd.HydrateAnnotation] = new(normal)
	}
	return argocd.Patch{Annotations: annotations, If: &app}
}

// Remind changes an Application whose request stands unserved, and leaves the request
// as it was. The controller can overwrite its cached copy with an older one, and
// then sees the annotation only when the object next changes.
func Remind(app argocd.State, now time.Time) []argocd.Patch {
	set := func(name string, value *string, condition *argocd.State) argocd.Patch {
		return argocd.Patch{Annotations: map[string]*string{name: value}, If: condition}
	}
	switch app.Requests[argocd.RefreshAnnotation] {
	case hard:
		// It has no second spelling, so another annotation comes and goes.
		stamp := now.UTC().Format(time.RFC3339Nano)
		return []argocd.Patch{set(argocd.TimestampAnnotation, &stamp, &app), set(argocd.TimestampAnnotation, nil, nil)}
	case normal:
		return []argocd.Patch{set(argocd.RefreshAnnotation, new(normalAgain), &app)}
	default:
		return []argocd.Patch{set(argocd.RefreshAnnotation, new(normal), &app)}
	}
}

// WillSync reports whether Argo CD is about to deploy what it last compared.
func WillSync(app argocd.State) bool {
	return app.AutoSync && app.Sync == "OutOfSync" && app.Failure == ""
}
