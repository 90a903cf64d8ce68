package handlers

import (
	"embed"
	"html/template"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/peers"
)

//go:embed status.html status.css
var statusFiles embed.FS

// Status shows what all replicas know, as a page and as JSON.
type Status struct {
	Parts
	about   About
	peers   *peers.Group
	unready func() string
	page    *template.Template
}

// About is what does not change while a replica runs.
type About struct {
	Version string    `json:"version"`
	Replica string    `json:"replica"`
	Started time.Time `json:"started"`
	// Source is the namespaces, or the directory, that objects are read from.
	Source      string `json:"source"`
	WebhookPath string `json:"webhookPath"`
	// Send is the start of a command that posts to this replica.
	Send string `json:"-"`
}

// NewStatus takes the function that gives /readyz its reason code.
func NewStatus(parts Parts, about About, others *peers.Group, unready func() string) *Status {
	page := template.Must(template.New("status.html").Funcs(pageFunctions()).ParseFS(statusFiles, "*"))
	return &Status{Parts: parts, about: about, peers: others, unready: unready, page: page}
}

func searchOf(r *http.Request, objects int) search {
	return search{limits.Clip(r.PathValue("id")), limits.Clip(strings.TrimSpace(r.URL.Query().Get("q"))), objects}
}

// JSON serves the page's data.
func (s *Status) JSON(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, s.report(r.Context(), searchOf(r, limits.ShownDecisions)))
}

// Page serves the list of deliveries, or the one that the path's id names.
func (s *Status) Page(w http.ResponseWriter, r *http.Request) {
	asked := searchOf(r, limits.ListedObjects)
	if asked.id != "" {
		asked.objects = limits.DetailedObjects
	}
	shown := newView(s.report(r.Context(), asked), asked)
	var page strings.Builder
	if err := s.page.Execute(&page, shown); err != nil {
		s.Log.Error("cannot render the status page", zap.Error(err))
		http.Error(w, "cannot render the status page: see the log", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	if asked.id != "" && len(shown.Deliveries) == 0 {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, visible(page.String()))
}

// RefuseRebinding keeps a web site from reading a forwarded port by pointing a
// name of its own at 127.0.0.1.
func RefuseRebinding(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		host := (&url.URL{Host: r.Host}).Hostname()
		if _, notAnAddress := netip.ParseAddr(host); local.IP.IsLoopback() && notAnAddress != nil && host != "localhost" {
			http.Error(w, "open this page as localhost or 127.0.0.1", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
