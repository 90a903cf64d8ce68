package server

import (
	"net/http"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/refnudge/refnudge/handlers"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/peers"
	"github.com/refnudge/refnudge/probes"
)

// webhookRoutes is all that the internet can reach.
func webhookRoutes(hookPath string, webhook Webhook, health *probes.Probes) http.Handler {
	hookPath = path.Clean(hookPath)
	router := probeRoutes(health)
	// Azure's Application Gateway checks the Ingress path, whatever the pod's probes say.
	routeProbe(router, hookPath, health.Live(hookPath))
	router.Method(http.MethodPost, hookPath, webhook)
	router.MethodNotAllowed(handlers.MethodNotAllowed(hookPath))

	namedPrefix := strings.TrimSuffix(hookPath, "/") + "/"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// People type stray slashes, and most senders follow no redirect.
		r.URL.Path, r.URL.RawPath = path.Clean("/"+strings.TrimLeft(r.URL.Path, "/")), ""
		// Any other path keeps its first slash, and so is no name.
		named := webhook.Named(strings.TrimPrefix(r.URL.Path, namedPrefix))
		switch posted := r.Method == http.MethodPost; {
		case posted && named != nil:
			named.ServeHTTP(w, r)
		case posted && r.URL.Path != hookPath:
			webhook.Misdirected(w, r)
		default:
			if named != nil && !router.Match(chi.NewRouteContext(), http.MethodGet, r.URL.Path) {
				// A named hook is probed as the unnamed one is.
				r.URL.Path = hookPath
			}
			router.ServeHTTP(w, r)
		}
	})
}

// Webhook takes deliveries.
type Webhook interface {
	http.Handler
	// Named returns the handler of a named hook, or nil.
	Named(name string) http.Handler
	// Misdirected answers a POST to any other path.
	Misdirected(http.ResponseWriter, *http.Request)
}

func metricsRoutes(metrics, shared http.Handler, health *probes.Probes) http.Handler {
	router := probeRoutes(health)
	router.With(costing(limits.ScrapeCost)).Method(http.MethodGet, "/metrics", metrics)
	router.Method(http.MethodGet, peers.Path, shared)
	return router
}

func statusRoutes(status *handlers.Status) http.Handler {
	router := chi.NewRouter()
	router.Use(handlers.RefuseRebinding)
	router.Get("/", status.Page)
	router.Get("/deliveries/{id}", status.Page)
	router.Get("/status.json", status.JSON)
	return router
}

func probeRoutes(health *probes.Probes) chi.Router {
	router := chi.NewRouter()
	routeProbe(router, "/", health.Live("/"))
	routeProbe(router, "/healthz", health.Live("/healthz"))
	routeProbe(router, "/readyz", health.Ready)
	router.NotFound(handlers.NotFound)
	return router
}

// routeProbe includes OPTIONS, which is HAProxy's default check.
func routeProbe(router chi.Router, path string, probe http.HandlerFunc) {
	router.Get(path, probe)
	router.Head(path, probe)
	router.Options(path, probe)
}
