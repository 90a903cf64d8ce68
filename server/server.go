// Package server runs the listeners, and stops them in the order that loses nothing.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/handlers"
	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/probes"
)

// Options are what a Server serves.
type Options struct {
	Settings config.Settings
	Webhook  Webhook
	Metrics  http.Handler
	// Status is given the ports that were bound.
	Status func(webhook, metrics netip.AddrPort) *handlers.Status
	Probes *probes.Probes
	// Drain finishes the work that requests have left.
	Drain func(context.Context) error
	Log   *zap.Logger
}

// Server is the three listeners.
type Server struct {
	Options
	webhook, metrics, status endpoint
}

type endpoint struct {
	server   *http.Server
	listener net.Listener
}

// Listen binds every address, so that a bad one fails before anything starts.
func Listen(options Options) (*Server, error) {
	s, settings := &Server{Options: options}, options.Settings
	secure, err := tlsConfig(settings, options.Log)
	if err != nil {
		return nil, err
	}
	if s.webhook, err = s.listen("LISTEN", settings.ListenAddr, limits.WebhookRoom, secure); err != nil {
		return nil, err
	}
	if s.metrics, err = s.listen("METRICS", settings.MetricsAddr, limits.InternalRoom, nil); err != nil {
		return nil, err
	}
	if s.status, err = s.listen("STATUS", settings.StatusAddr, limits.InternalRoom, nil); err != nil {
		return nil, err
	}
	status := s.Status(s.webhook.bound(), s.metrics.bound())
	s.webhook.route(webhookRoutes(settings.WebhookPath, s.Webhook, s.Probes))
	s.metrics.route(metricsRoutes(s.Metrics, status.Shared(), s.Probes))
	s.status.route(statusRoutes(status))
	return s, nil
}

func (e endpoint) bound() netip.AddrPort {
	addr, _ := e.listener.Addr().(*net.TCPAddr)
	return addr.AddrPort()
}

func (e endpoint) route(routes http.Handler) { e.server.Handler = countHeaders(routes) }

func (s *Server) listen(name, addr string, room int, secure *tls.Config) (endpoint, error) {
	socket, err := net.Listen("tcp", addr)
	if err != nil {
		return endpoint{}, fmt.Errorf("change REFNUDGE_%s_ADDR: %w", name, err)
	}
	errorLog, err := zap.NewStdLogAt(s.Log, zap.DebugLevel)
	return endpoint{listener: &listener{Listener: socket, room: intake.NewRoom(room), secure: secure, log: s.Log}, server: &http.Server{
		ConnContext:       connectionContext,
		ConnState:         noteIdle,
		MaxHeaderBytes:    limits.MaxHeaders,
		ReadHeaderTimeout: limits.HeaderTimeout,
		ReadTimeout:       limits.RequestTimeout,
		WriteTimeout:      limits.ReplyTimeout,
		IdleTimeout:       limits.IdleTimeout,
		ErrorLog:          errorLog,
	}}, err
}

// Run serves until ctx ends or a listener fails, and then shuts down.
func (s *Server) Run(ctx context.Context) error {
	endpoints := []endpoint{s.webhook, s.metrics, s.status}
	failed := make(chan error, len(endpoints))
	for _, e := range endpoints {
		go func() { failed <- e.server.Serve(e.listener) }()
		defer e.server.Close()
	}
	s.Log.Info("listening",
		zap.Stringer("webhook", s.webhook.listener.Addr()), zap.String("path", s.Settings.WebhookPath),
		zap.Bool("https", s.Settings.TLSSelfSigned || s.Settings.TLSCertFile != ""),
		zap.Stringer("metrics", s.metrics.listener.Addr()), zap.Stringer("status", s.status.listener.Addr()))

	select {
	case err := <-failed:
		return errors.Join(err, s.finish())
	case <-ctx.Done():
	}

	// Balancers go on sending for a while after a pod is told to stop.
	s.Probes.Stop()
	s.Log.Info("stopping", zap.Stringer("delay", s.Settings.ShutdownDelay))
	time.Sleep(s.Settings.ShutdownDelay)
	return s.finish()
}

// finish ends the requests and then the writes that they leave.
func (s *Server) finish() error {
	ctx, cancel := context.WithTimeout(context.Background(), limits.DrainTimeout)
	defer cancel()
	requests, cancelRequests := context.WithTimeout(ctx, limits.RequestDrainTimeout)
	defer cancelRequests()
	if s.webhook.server.Shutdown(requests) != nil {
		_ = s.webhook.server.Close()
	}
	return s.Drain(ctx)
}
