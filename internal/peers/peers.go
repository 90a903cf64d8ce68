// Package peers lets replicas read each other. Each signs its requests with a key that
// never leaves its memory, so the journal, which lists the public halves, holds no secret.
package peers

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/limits"
)

// Path is where a replica answers the others, on its metrics port.
const Path = "/peer/status"

const (
	timeHeader      = "Refnudge-Time"
	signatureHeader = "Refnudge-Signature"
)

// Group is this replica's view of the others.
type Group struct {
	list    func() []journal.Peer
	private ed25519.PrivateKey
	own     journal.Peer
	client  *http.Client
}

// New makes a key for the named replica. list returns the others.
func New(name string, list func() []journal.Peer) *Group {
	// It cannot fail with the system's source of randomness.
	public, private, _ := ed25519.GenerateKey(nil)
	return &Group{
		list: list, private: private, own: journal.Peer{Name: name, PublicKey: base64.StdEncoding.EncodeToString(public)},
		client: &http.Client{
			Timeout:       limits.PeerTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			// Unlike the default one, it uses no proxy.
			Transport: &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: limits.MaxHeaders},
		},
	}
}

// Locate returns what to announce of this replica, or false if it has no address to
// give. It must be called before any request is served.
func (g *Group) Locate(listener netip.AddrPort, podIP string) (journal.Peer, bool) {
	ip := listener.Addr().Unmap()
	if ip.IsUnspecified() {
		ip, _ = netip.ParseAddr(podIP)
	}
	if ip.IsValid() {
		g.own.Address = netip.AddrPortFrom(ip, listener.Port()).String()
	}
	return g.own, ip.IsValid()
}

// Answer is what one replica said, or why it did not.
type Answer[Body any] struct {
	journal.Peer
	Body Body
	Err  error
}

// Ask puts a URL's query to every other replica at once.
func Ask[Body any](ctx context.Context, g *Group, query string) []Answer[Body] {
	listed := g.list()
	answers := make([]Answer[Body], len(listed))
	var asking sync.WaitGroup
	for i, peer := range listed {
		asking.Go(func() {
			text, err := g.get(ctx, peer, query)
			if err == nil {
				err = json.Unmarshal(text, &answers[i].Body)
			}
			answers[i].Peer, answers[i].Err = peer, err
		})
	}
	asking.Wait()

	// A restarted container's earlier self stays listed for some minutes.
	alive := map[[2]string]bool{{g.own.Name, g.own.Address}: true}
	for _, answer := range answers {
		if answer.Err == nil {
			alive[[2]string{answer.Name, answer.Address}] = true
		}
	}
	return slices.DeleteFunc(answers, func(a Answer[Body]) bool { return a.Err != nil && alive[[2]string{a.Name, a.Address}] })
}

func (g *Group) get(ctx context.Context, peer journal.Peer, query string) ([]byte, error) {
	if g.own.Address == "" {
		return nil, errors.New("this replica is not listed: set REFNUDGE_POD_IP")
	}
	if _, err := netip.ParseAddrPort(peer.Address); err != nil {
		return nil, errors.New("its address is not an IP and a port")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+peer.Address+Path+"?"+query, nil)
	if err != nil {
		return nil, err
	}
	g.sign(request, peer, time.Now())
	response, err := g.client.Do(request)
	if err != nil {
		// The wrapper only repeats the URL.
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it replied with %d", response.StatusCode)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, limits.MaxPeerAnswer+1))
	if len(text) > limits.MaxPeerAnswer {
		return nil, errors.New("its answer is too large")
	}
	return text, err
}

// message names the target, so that whoever inherits its address cannot pass a request on.
func message(r *http.Request, target journal.Peer) []byte {
	return []byte(r.Header.Get(timeHeader) + "\n" + target.PublicKey + "\n" + r.URL.RawQuery)
}

func (g *Group) sign(r *http.Request, target journal.Peer, now time.Time) {
	r.Header.Set(timeHeader, now.UTC().Format(time.RFC3339))
	r.Header.Set(signatureHeader, base64.StdEncoding.EncodeToString(ed25519.Sign(g.private, message(r, target))))
}

// Guard answers 401 unless a listed replica has lately signed the request for this one.
func (g *Group) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// What cannot be read fails the checks below.
		at, _ := time.Parse(time.RFC3339, r.Header.Get(timeHeader))
		signature, _ := base64.StdEncoding.DecodeString(r.Header.Get(signatureHeader))
		signedBy := func(peer journal.Peer) bool {
			key, _ := base64.StdEncoding.DecodeString(peer.PublicKey)
			return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, message(r, g.own), signature)
		}
		if time.Since(at).Abs() > limits.PeerClockSkew || !slices.ContainsFunc(g.list(), signedBy) {
			http.Error(w, "only a replica that the journal lists may ask", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
