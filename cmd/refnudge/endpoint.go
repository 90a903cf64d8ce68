package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/scm"
)

const (
	sendTimeout = 30 * time.Second
	// maxAnswer holds a report on a whole fleet of failures, but the URL may be anyone's.
	maxAnswer = 64 << 20
)

// endpoint is a webhook's URL, and a client for it.
type endpoint struct {
	url    string
	client *http.Client
}

func newEndpoint(target string, insecure bool) (endpoint, error) {
	if parsed, err := url.Parse(target); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return endpoint{}, fmt.Errorf("%q is not a URL such as https://hook.example.com/api/webhook", withoutQuery(target))
	}
	return endpoint{target, &http.Client{
		Timeout: sendTimeout,
		// Following one would hand the secret to another host, or turn the POST into
		// a GET that a probe answers with 200.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			TLSClientConfig: &tls.Config{InsecureSkipVerify: insecure}, //nolint:gosec // Only with --insecure.
			// A kept connection would tie every poll to one replica, even one that cannot answer.
			DisableKeepAlives: true,
		},
	}}, nil
}

// withoutQuery is for errors, which end up in CI logs. The query may hold a token.
func withoutQuery(target string) string {
	shown, _, _ := strings.Cut(target, "?")
	return shown
}

// answer is a response, read whole.
type answer struct {
	code   int
	status string
	body   []byte
}

func (e endpoint) post(ctx context.Context, delivery *scm.Delivery) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(delivery.Body))
	if err != nil {
		return answer{}, err
	}
	request.Header = delivery.Header
	request.Header.Set("User-Agent", "refnudge/"+buildVersion())
	response, err := e.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		failed.URL = withoutQuery(failed.URL)
	}
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return answer{response.StatusCode, response.Status, body}, err
}

// passingError is one that a restart or a rollout explains, so trying again may help.
type passingError struct{ error }

// exchange posts, and decodes a 2xx answer.
func exchange[Body any](ctx context.Context, e endpoint, delivery *scm.Delivery) (body Body, err error) {
	got, err := e.post(ctx, delivery)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return body, err
	}
	if err != nil {
		return body, passingError{err}
	}
	if got.code/100 != 2 {
		return body, got.refusal()
	}
	if json.Unmarshal(got.body, &body) != nil {
		return body, fmt.Errorf("%s, but the answer is not refnudge's: check the URL", got.status)
	}
	return body, nil
}

func (a answer) refusal() error {
	var said struct {
		Code    scm.Code `json:"code"`
		Message string   `json:"message"`
	}
	err := errors.New(a.status)
	if json.Unmarshal(a.body, &said) == nil && said.Code != "" {
		err = fmt.Errorf("%s: %s: %s", a.status, limits.Clip(string(said.Code)), limits.Clip(said.Message))
	}
	// This release has read the request, so a replica that cannot is of an older one.
	older := a.code == http.StatusBadRequest && said.Code != ""
	if older || a.code >= http.StatusInternalServerError || a.code == http.StatusTooManyRequests || a.code == http.StatusRequestTimeout {
		return passingError{err}
	}
	return err
}
