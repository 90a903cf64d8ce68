package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
	"github.com/refnudge/refnudge/test/harness"
)

//go:embed payloads.tmpl
var payloadTemplates string

// payloads makes deliveries with the shape and size of each sender's own.
type payloads struct {
	t         harness.T
	templates *template.Template
}

// shape is what varies between payloads.
type shape struct {
	Repository string
	Branch     string
	// Items counts commits, or whatever else the payload lists. Files is per commit.
	Items, Files int
}

func newPayloads(t harness.T) payloads {
	functions := template.FuncMap{"words": strings.Fields, "hash": hash}
	return payloads{t, template.Must(template.New("").Funcs(functions).Parse(payloadTemplates))}
}

// hash makes up a commit. A payload moves its branch from hash(-1) to hash(0).
func hash(i int) string { return fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, i))) }

// push is a GitHub push of 8 KB to the default branch of github.com/acme/NAME.
func (p payloads) push(name string) harness.Delivery {
	return p.make("github push", shape{Repository: name, Branch: "main", Items: 1, Files: 1})
}

// pushBetween is push, with other commits.
func (p payloads) pushBetween(name, before, after string) harness.Delivery {
	return harness.GitHub("push", strings.NewReplacer(hash(-1), before, hash(0), after).Replace(string(p.push(name).Body)))
}

// make takes the name of a template, whose first word is the sender's.
func (p payloads) make(name string, s shape) harness.Delivery {
	var written, compact bytes.Buffer
	harness.Check(p.t, p.templates.ExecuteTemplate(&written, name, s))
	harness.Check(p.t, json.Compact(&compact, written.Bytes()))
	return p.sign(strings.Fields(name)[0], compact.Bytes())
}

func (p payloads) sign(senderName string, body []byte) harness.Delivery {
	sender, delivery, err := scm.All().Restore(body, senderName, "")
	harness.Check(p.t, err)
	return signed(sender, delivery)
}

func signed(sender *scm.Sender, delivery *scm.Delivery) harness.Delivery {
	set := secrets.Set{}
	for _, key := range sender.SecretKeys() {
		set[key] = secrets.Secret{Values: []string{harness.Secret}}
	}
	sender.Sign(delivery, set)

	request := harness.Delivery{Header: map[string]string{}, Body: delivery.Body}
	for name := range delivery.Header {
		request.Header[name] = delivery.Header.Get(name)
	}
	return request
}

// everySecret is the settings that open each sender.
func everySecret() []string {
	var settings []string
	for _, key := range scm.All().SecretKeys() {
		settings = append(settings, key.EnvVar()+"="+harness.Secret)
	}
	return settings
}
