package handlers

import (
	"bytes"
	_ "embed"
	"html/template"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

//go:embed status.html
var statusTemplate string

// Status shows what this replica knows, as a page and as JSON.
type Status struct {
	Parts
	about   About
	unready func() string
	page    *template.Template
}

// About is what does not change while a replica runs.
type About struct {
	Version string    `json:"version"`
	Replica string    `json:"replica"`
	Started time.Time `json:"started"`
	// Source is the namespaces, or the directory, that objects are read from.
	Source string `json:"source"`
}

type report struct {
	About
	Ready      bool                `json:"ready"`
	Reason     string              `json:"reason,omitempty"`
	Senders    []senderReport      `json:"senders"`
	Index      match.Inventory     `json:"index"`
	Deliveries []history.Delivery  `json:"deliveries"`
	Rejections []history.Rejection `json:"rejections"`
}

type senderReport struct {
	Name   string        `json:"name"`
	Access scm.Access    `json:"access"`
	Keys   []secrets.Key `json:"secretKeys"`
}

// NewStatus takes the function that gives /readyz its reason code.
func NewStatus(parts Parts, about About, unready func() string) *Status {
	functions := template.FuncMap{
		"plural": plural,
		"words":  func(code string) string { return strings.ReplaceAll(code, "_", " ") },
		"split":  strings.Split,
		"odd":    func(n int) bool { return n%2 == 1 },
		"millis": func(n int64) time.Duration { return time.Duration(n) * time.Millisecond },
		"clock":  func(t time.Time) string { return t.UTC().Format("Jan 2 15:04:05") },
	}
	page := template.Must(template.New("status").Funcs(functions).Parse(statusTemplate))
	return &Status{Parts: parts, about: about, unready: unready, page: page}
}

func (s *Status) report() *report {
	r := &report{About: s.about, Reason: s.unready(), Index: s.Index.Inventory(limits.ShownDecisions)}
	r.Ready = r.Reason == ""
	for _, sender := range s.Receiver.Senders() {
		r.Senders = append(r.Senders, senderReport{sender.Name, s.Receiver.Access(sender), sender.SecretKeys()})
	}
	r.Deliveries, r.Rejections = s.History.Search("", limits.ShownDecisions), s.Rejections.Recent()
	return r
}

// JSON serves the page's data.
func (s *Status) JSON(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.report())
}

// Page serves the page.
func (s *Status) Page(w http.ResponseWriter, _ *http.Request) {
	var page bytes.Buffer
	if err := s.page.Execute(&page, s.report()); err != nil {
		s.Log.Error("cannot render the status page", zap.Error(err))
		http.Error(w, "cannot render the status page: see the log", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = page.WriteTo(w)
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
