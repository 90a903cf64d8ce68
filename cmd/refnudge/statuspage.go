package main

import (
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"time"

	"github.com/refnudge/refnudge/handlers"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/peers"
)

// statusPage lists this replica for the others, now that its ports are known.
func (s *service) statusPage(webhook, metrics netip.AddrPort, unready func() string) *handlers.Status {
	others := peers.New(s.replica, func() []journal.Peer { return nil })
	if shared := s.parts.Dispatcher.Journal; shared != nil {
		others = peers.New(s.replica, shared.Peers)
		if own, reachable := others.Locate(metrics, s.PodIP); reachable {
			shared.Announce(own)
		}
	}
	return handlers.NewStatus(s.parts, handlers.About{
		Version: buildVersion(), Replica: s.replica, Started: time.Now(), Source: s.source,
		WebhookPath: s.WebhookPath, Send: s.sendToSelf(webhook),
	}, others, unready)
}

// sendToSelf runs in the pod, if there is one, because the secrets are there.
func (s *service) sendToSelf(webhook netip.AddrPort) string {
	program := os.Args[0]
	if s.PodIP != "" {
		program = fmt.Sprintf("kubectl -n %s exec %s -- %s", s.namespace, s.replica, program)
	}
	if webhook.Addr().Unmap().IsUnspecified() {
		webhook = netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), webhook.Port())
	}
	target, flags := url.URL{Scheme: "http", Host: webhook.String(), Path: s.WebhookPath}, ""
	if s.TLSSelfSigned || s.TLSCertFile != "" {
		target.Scheme, flags = "https", " --insecure"
	}
	return program + " send " + target.String() + flags
}
