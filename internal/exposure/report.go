// Package exposure says whether refnudge's Service can be reached from outside
// the cluster, and at what URL.
package exposure

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Phase is the verdict on an address, an object or the whole.
type Phase string

// The phases, from best to worst.
const (
	Available Phase = "Available"
	Pending   Phase = "Pending"
	Degraded  Phase = "Degraded"
)

func (p Phase) rank() int { return slices.Index([]Phase{Available, Pending, Degraded}, p) }

// Address is one host or IP of one object.
type Address struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// URL is empty until there is a host to put in it.
	URL    string `json:"url"`
	Phase  Phase  `json:"phase"`
	Reason string `json:"reason"`
}

// Report is the answer to "is it reachable?".
type Report struct {
	Phase Phase `json:"phase"`
	// URL is the one to paste into the Git host.
	URL       string    `json:"url"`
	Reason    string    `json:"reason"`
	Namespace string    `json:"namespace"`
	Addresses []Address `json:"addresses"`
	Hooks     []Hook    `json:"hooks,omitempty"`
	// Notes name what could not be looked at.
	Notes []string `json:"notes,omitempty"`
}

// Objects are what can expose the Services of one namespace.
type Objects struct {
	Namespace string
	// Services are refnudge's own.
	Services  []Service
	Routes    []Route
	Ingresses []Ingress
	// HTTPRoutes, and the Gateways that are their parents, may be in any namespace.
	HTTPRoutes []HTTPRoute
	Gateways   []Gateway
	Notes      []string
}

type metadata struct {
	Namespace, Name string
	Generation      int64
	Annotations     map[string]string
	OwnerReferences []struct{ Kind, Name string }
}

type condition struct {
	Type, Status, Reason, Message string
	ObservedGeneration            int64
}

func (c condition) explanation() string {
	return strings.Trim(c.Reason+": "+c.Message, ": ")
}

// Judge lists every address, and picks the headline.
func (o *Objects) Judge(defaultPath string) Report {
	report := Report{Phase: Pending, Namespace: o.Namespace, Notes: o.Notes, Addresses: o.addresses(defaultPath)}
	switch {
	case len(o.Services) == 0:
		report.Reason = "no Service is labelled " + serviceLabel + "; check the namespace"
		return report
	case len(report.Addresses) == 0:
		report.Reason = "nothing exposes the Service: no Route, Ingress, HTTPRoute or load balancer leads to it"
		return report
	}

	headline := slices.MinFunc(report.Addresses, func(a, b Address) int {
		return cmp.Or(cmp.Compare(a.precedence(), b.precedence()), cmp.Compare(a.Phase.rank(), b.Phase.rank()))
	})
	report.URL, report.Hooks = headline.URL, o.hooks(headline.URL)
	// A refusal counts wherever it is; a wait, only on the headline's own object.
	deciding := headline
	for _, address := range report.Addresses {
		counts := address.Phase == Degraded || (address.Kind == headline.Kind && address.Name == headline.Name)
		if counts && address.Phase.rank() > deciding.Phase.rank() {
			deciding = address
		}
	}
	report.Phase, report.Reason = deciding.Phase, deciding.Kind+" "+deciding.Name+": "+deciding.Reason
	return report
}

// precedence orders candidates for the headline: by kind, among those that can be pasted.
func (a Address) precedence() int {
	kinds := []string{"Route", "Ingress", "HTTPRoute", "Service"}
	switch position := slices.Index(kinds, a.Kind); {
	case a.URL == "":
		return 2*len(kinds) + position
	case a.Phase == Degraded:
		return len(kinds) + position
	default:
		return position
	}
}

func (o *Objects) addresses(defaultPath string) []Address {
	addresses := []Address{}
	for _, service := range o.Services {
		to := backend{service.Metadata.Namespace, service.Metadata.Name, cmp.Or(service.Metadata.Annotations[pathAnnotation], defaultPath)}
		for _, route := range o.Routes {
			addresses = append(addresses, route.addresses(to)...)
		}
		for _, ingress := range o.Ingresses {
			addresses = append(addresses, ingress.addresses(to, o.Routes)...)
		}
		for _, route := range o.HTTPRoutes {
			addresses = append(addresses, route.addresses(to, o.Gateways)...)
		}
		addresses = append(addresses, service.addresses(to)...)
	}
	return addresses
}

// backend is a Service of refnudge's, and its webhook path.
type backend struct{ namespace, service, path string }

// pathBehind is the path to post to, given those that a rule routes. One that
// does not lead to the webhook path is taken to be rewritten to it.
func (b backend) pathBehind(routed ...string) string {
	for _, path := range routed {
		if prefix := literalPrefix(path); b.path == prefix || strings.HasPrefix(b.path, prefix+"/") {
			return b.path
		}
	}
	if strings.Contains(routed[0], "(") {
		// As in /hooks(/|$)(.*), the group is what the rewrite keeps.
		return literalPrefix(routed[0]) + b.path
	}
	return routed[0]
}

func literalPrefix(path string) string {
	path, _, _ = strings.Cut(path, "(")
	return strings.TrimRight(strings.TrimPrefix(path, "^"), "/.*$")
}

// address is where to post through one host of an object that routes some paths.
func (b backend) address(kind, name string, entry listener, host string, routed []string, phase Phase, reason string) Address {
	path := b.pathBehind(routed...)
	if path != b.path {
		reason += "; the path must be rewritten to " + b.path
	}
	if strings.HasPrefix(host, "*") {
		reason += "; use any host under " + host
	}
	return Address{kind, name, entry.url(host, path), phase, reason}
}

// listener is a scheme and a port; zero is the scheme's default.
type listener struct {
	https bool
	port  int
}

func (l listener) url(host, path string) string {
	if host == "" || strings.HasPrefix(host, "*") {
		return ""
	}
	scheme, usual := "http", 80
	if l.https {
		scheme, usual = "https", 443
	}
	authority := strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(cmp.Or(l.port, usual))), ":"+strconv.Itoa(usual))
	return (&url.URL{Scheme: scheme, Host: authority, Path: path}).String()
}
