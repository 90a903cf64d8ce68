package forward

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/progress"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

var errOutOfScope = errors.New("the target's hook does not take this repository")

// endpoint is a target as it was configured at one time. It is never changed.
type endpoint struct {
	config.Target
	signer *scm.Sender
	client *http.Client
}

func newEndpoint(target config.Target, signer *scm.Sender) *endpoint {
	var roots *x509.CertPool
	if target.CA != "" {
		if roots, _ = x509.SystemCertPool(); roots == nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM([]byte(target.CA))
	}
	return &endpoint{target, signer, &http.Client{
		Timeout: limits.ForwardTimeout,
		// Following one would hand the secret to an address that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			// Most balancers close an idle connection after 60 s.
			IdleConnTimeout: 50 * time.Second, TLSHandshakeTimeout: limits.ForwardTimeout,
		},
	}}
}

func (e *endpoint) serves(target config.Target) bool {
	return e.URL == target.URL && e.CA == target.CA && slices.Equal(e.Secrets, target.Secrets)
}

// answer has what is used of a reply, a refusal and a report.
type answer struct {
	Outcome   string            `json:"outcome"`
	Matched   int               `json:"matched"`
	Code      string            `json:"code"`
	Objects   []progress.Object `json:"objects"`
	Forwarded []Result          `json:"forwarded"`
}

// post returns an error for all but 200. The error holds no URL.
func (e *endpoint) post(ctx context.Context, message *scm.Delivery) (said answer, err error) {
	signed := &scm.Delivery{Header: message.Header.Clone(), Body: message.Body}
	if !e.signer.Sign(signed, secrets.Set{e.signer.SecretKeys()[0]: {Values: e.Secrets}}) {
		return said, fmt.Errorf("it has no secret: put forward/%s in REFNUDGE_SECRETS_DIR", e.Name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(signed.Body))
	if err != nil {
		return said, errors.New("its URL is not valid")
	}
	request.Header = signed.Header
	response, err := e.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return said, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, limits.MaxTargetAnswer))
	ours := err == nil && json.Unmarshal(body, &said) == nil && (said.Outcome != "" || said.Objects != nil)
	switch status := response.StatusCode; {
	case status == http.StatusOK && ours:
		return said, nil
	case status == http.StatusAccepted && ours:
		return said, errors.New("it answered 202: it is refreshing, but cannot write its journal")
	case status == http.StatusForbidden && said.Code == string(OutOfScope):
		return answer{}, errOutOfScope
	case said.Code != "":
		return answer{}, fmt.Errorf("it answered %d %s", status, said.Code)
	default:
		return answer{}, fmt.Errorf("it answered %d, and not as refnudge does", status)
	}
}

// deliver counts every refusal but one as worth a retry, since an operator can mend a
// secret, a path or an old release.
func (e *endpoint) deliver(ctx context.Context, message *scm.Delivery) Result {
	said, err := e.post(ctx, message)
	result := Result{Name: e.Name, Result: Delivered, Outcome: delivery.Answer(limits.Clip(said.Outcome)), Matched: said.Matched}
	switch {
	case errors.Is(err, errOutOfScope):
		result.Result = OutOfScope
	case slices.ContainsFunc(said.Forwarded, func(onward Result) bool { return onward.Result == Dropped }):
		result.Result = Dropped
	case err != nil:
		result.Result, result.Error = Queued, limits.Clip(err.Error())
	}
	return result
}
