package exposure

import (
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// Ingress is a Kubernetes Ingress.
type Ingress struct {
	Metadata metadata
	Spec     struct {
		DefaultBackend ingressBackend
		TLS            []struct{ Hosts []string }
		Rules          []struct {
			Host string
			HTTP struct {
				Paths []struct {
					Path    string
					Backend ingressBackend
				}
			}
		}
	}
	Status balancerStatus
}

type ingressBackend struct{ Service struct{ Name string } }

func (i *Ingress) addresses(to backend, routes []Route) []Address {
	var addresses []Address
	for _, rule := range i.Spec.Rules {
		var paths []string
		for _, path := range rule.HTTP.Paths {
			if path.Backend.Service.Name == to.service {
				paths = append(paths, path.Path)
			}
		}
		if len(rule.HTTP.Paths) == 0 && i.Spec.DefaultBackend.Service.Name == to.service {
			paths = []string{"/"}
		}
		if len(paths) > 0 {
			addresses = append(addresses, i.judge(rule.Host, paths, to, routes)...)
		}
	}
	if len(addresses) == 0 && i.Spec.DefaultBackend.Service.Name == to.service {
		return i.judge("", []string{"/"}, to, routes)
	}
	return addresses
}

func (i *Ingress) judge(host string, paths []string, to backend, routes []Route) []Address {
	// OpenShift serves an Ingress through a Route, and may never fill in its status.
	for _, route := range routes {
		if generated := route.addresses(to); route.generatedFrom(i.Metadata.Name) && route.Spec.Host == host && len(generated) > 0 {
			via := generated[0]
			return []Address{{"Ingress", i.Metadata.Name, via.URL, via.Phase, via.Reason + ", through Route " + via.Name}}
		}
	}

	balancers := i.Status.hosts()
	phase, reason := Available, "its balancer is "+strings.Join(balancers, ", ")
	if len(balancers) == 0 {
		phase, reason = Pending, "no controller has given it an address yet"
	}
	hosts := []string{host}
	if host == "" && len(balancers) > 0 {
		hosts = balancers
	}
	var addresses []Address
	for _, reached := range hosts {
		addresses = append(addresses, to.address("Ingress", i.Metadata.Name, i.listener(reached), reached, paths, phase, reason))
	}
	return addresses
}

func (i *Ingress) listener(host string) listener {
	annotations := i.Metadata.Annotations
	var ports []struct{ HTTP, HTTPS int }
	// A value that the ALB controller cannot read either implies nothing.
	_ = json.Unmarshal([]byte(annotations["alb.ingress.kubernetes.io/listen-ports"]), &ports)
	for _, port := range ports {
		if port.HTTPS != 0 {
			return listener{https: true, port: port.HTTPS}
		}
	}
	for _, tls := range i.Spec.TLS {
		if len(tls.Hosts) == 0 || slices.ContainsFunc(tls.Hosts, func(name string) bool { return covers(name, host) }) {
			return listener{https: true}
		}
	}
	if len(ports) > 0 {
		return listener{port: ports[0].HTTP}
	}
	certificates := []string{
		"alb.ingress.kubernetes.io/certificate-arn",
		"appgw.ingress.kubernetes.io/appgw-ssl-certificate",
		"ingress.gcp.kubernetes.io/pre-shared-cert",
		"networking.gke.io/managed-certificates",
	}
	return listener{https: slices.ContainsFunc(certificates, func(key string) bool { return annotations[key] != "" })}
}

// covers reports whether a certificate's name, whose wildcard is one label, fits host.
func covers(name, host string) bool {
	_, domain, _ := strings.Cut(host, ".")
	return name == host || name == "*."+domain
}
