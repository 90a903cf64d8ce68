// Package repo gives a repository one identity, however its URL is spelled.
package repo

import (
	"net/url"
	"strings"
)

// maxURLLength is far above any real URL, and bounds the work done per look-up.
const maxURLLength = 2048

// ID is a repository's canonical identity, in lower case. An ID that holds a
// Wildcard is a pattern. An empty Host means that the sender did not name it.
type ID struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

// Parse reads a web, clone, scp-style or OCI URL. It reports false for text
// that names no repository. A Helm repository may be a whole host, but that must then
// have a scheme.
func Parse(rawURL string) (ID, bool) {
	if len(rawURL) > maxURLLength {
		return ID{}, false
	}
	host, path := split(rawURL)
	id := At(host, path)
	return id, id.Host != "" && (id.Path != "" || id.IsPattern() || strings.Contains(rawURL, "://"))
}

// Host returns the canonical host of a URL, or of a bare host name.
func Host(rawURL string) string {
	host, _ := split(rawURL)
	return host
}

// HostOfAPI returns the host of the repositories that an API URL serves. It drops
// the prefix of api.github.com, but keeps that of a server called api.example.com.
func HostOfAPI(rawURL string) string {
	host, path := split(rawURL)
	if strings.HasPrefix(path, "api/") {
		return host
	}
	return strings.TrimPrefix(host, "api.")
}

// At returns the identity of a path on a canonical host.
func At(host, path string) ID {
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	path = strings.TrimSuffix(strings.Trim(strings.ToLower(path), "/"), ".git")
	return foldAzure(ID{Host: host, Path: path})
}

func (id ID) String() string {
	if id.Host == "" || id.Path == "" {
		return id.Host + id.Path
	}
	return id.Host + "/" + id.Path
}

// split is written by hand because net/url refuses scp-style addresses and
// wildcards in a host.
func split(rawURL string) (host, path string) {
	rest := strings.TrimSpace(rawURL)
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	_, afterScheme, hasScheme := strings.Cut(rest, "://")
	if hasScheme {
		rest = afterScheme
	}
	authority, path, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	host = authority[at+1:]

	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		afterColon := host[colon+1:]
		host = host[:colon]
		numeric := strings.Trim(afterColon, "0123456789") == ""
		// In git@host:1234/deploy the number is an owner.
		scpOwner := !hasScheme && at >= 0 && !strings.Contains(strings.Trim(path, "/"), "/")
		isPort := (numeric && !scpOwner) || (hasScheme && afterColon == Wildcard)
		if !isPort {
			path = afterColon + "/" + path
		}
	}
	if path == "" && strings.Contains(host, Wildcard) {
		host = strings.TrimSuffix(host, ".git")
	}
	host = strings.ToLower(azureAccountHost(authority[:max(at, 0)], host))
	if host == "registry-1.docker.io" || host == "index.docker.io" {
		host = "docker.io"
	}
	return strings.TrimPrefix(strings.TrimPrefix(host, "altssh."), "ssh."), path
}
