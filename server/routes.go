package server

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/refnudge/refnudge/handlers"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/probes"
)

// webhookRoutes is all that the internet can reach.
func webhookRoutes(path string, webhook http.Handler, health *probes.Probes) http.Handler {
	router := probeRoutes(health)
	// Azure's Application Gateway checks the Ingress path, whatever the pod's probes say.
	routeProbe(router, path, health.Live(path))
	router.Method(http.MethodPost, path, webhook)
	router.MethodNotAllowed(handlers.MethodNotAllowed(path))
	return router
}

func metricsRoutes(metrics http.Handler, health *probes.Probes) http.Handler {
	router := probeRoutes(health)
	router.With(costing(limits.ScrapeCost)).Method(http.MethodGet, "/metrics", metrics)
	return router
}

func statusRoutes(status *handlers.Status) http.Handler {
	router := chi.NewRouter()
	router.Use(handlers.RefuseRebinding)
	router.Get("/", status.Page)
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
