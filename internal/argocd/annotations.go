package argocd

// The annotations that refnudge writes.
const (
	SetRefreshAnnotation = "argocd.argoproj.io/application-set-refresh"
	OwedAnnotation       = "refnudge/owed"
	RefreshAnnotation    = "argocd.argoproj.io/refresh"
	HydrateAnnotation    = "argocd.argoproj.io/hydrate"
	TimestampAnnotation  = "argocd.argoproj.io/refresh-timestamp"
)

// The annotations that it only reads.
const (
	manifestPathsAnnotation = "argocd.argoproj.io/manifest-generate-paths"
	skipAnnotation          = "argocd.argoproj.io/skip-reconcile"
	trackingAnnotation      = "argocd.argoproj.io/tracking-id"
	reposAnnotation         = "refnudge/repos"
	pathsAnnotation         = "refnudge/paths"
)

// requestAnnotations are those that ask something of the kind's controller, the
// refresh annotation first.
func (k Kind) requestAnnotations() [2]string {
	if k == ApplicationSet {
		return [2]string{SetRefreshAnnotation, OwedAnnotation}
	}
	return [2]string{RefreshAnnotation, HydrateAnnotation}
}

// requestsAmong is nil for most objects, which then cost no map.
func requestsAmong(kind Kind, annotations map[string]string) (requests map[string]string) {
	for _, name := range kind.requestAnnotations() {
		if value, present := annotations[name]; present {
			if requests == nil {
				requests = map[string]string{}
			}
			requests[name] = value
		}
	}
	return requests
}
