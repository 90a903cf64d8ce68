package scm_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/refnudge/refnudge/internal/scm"
)

const registryKey = "webhook.registry.secret"

func TestEachRegistryIsToldApartHoweverItGivesTheSecret(t *testing.T) {
	set := holding(registryKey, "old", "a+b")
	for _, sender := range scm.All() {
		if !slices.Contains(sender.SecretKeys(), registryKey) || sender.Name == "registry" {
			continue
		}
		own := map[string]string{"nexus": "|X-Nexus-Webhook-Id: rm:repository:component"}[sender.Name]
		for _, c := range fixtures(t, sender.Name) {
			for secret, want := range map[string]string{"old": sender.Name, "a+b": sender.Name, "wrong": "not_verified", "": "not_verified"} {
				for _, given := range []string{
					"Authorization: Bearer " + secret, "Authorization: Basic " + encode("anyone:"+secret),
					"?token=" + secret, "Authorization: Bearer googles|?token=" + secret,
				} {
					if got := receive(t, set, nil, string(c.Payload), given+own); got != want {
						t.Errorf("%s, %s, %s: got %s", sender.Name, c.Name, given, got)
					}
				}
			}
		}
	}
}

func TestARegistrysAuthenticBodyIsNeverRefused(t *testing.T) {
	for _, body := range []string{"", "pushed", "[]", `{"events":[`} {
		sum := hmac.New(sha1.New, []byte("s"))
		sum.Write([]byte(body))
		for headers, want := range map[string]string{
			"Authorization: Bearer s|Content-Type: application/vnd.docker.distribution.events.v1+json": "distribution",
			"Authorization: Bearer s|User-Agent: Amazon/EventBridge/ApiDestinations":                   "ecr",
			"Authorization: Bearer s|User-Agent: AzureContainerRegistry/1":                             "acr",
			"X-JFrog-Event-Auth: s":                    "artifactory",
			"X-JFrog-Event-Auth: " + hexMAC("s", body): "artifactory",
			"X-Nexus-Webhook-Id: rm:repository:component|X-Nexus-Webhook-Signature: " + hex.EncodeToString(sum.Sum(nil)): "nexus",
			"?token=s": "registry",
		} {
			if got := receive(t, holding(registryKey, "s"), nil, body, headers); got != want {
				t.Errorf("%q, %s: got %s", body, headers, got)
			}
			if got := receive(t, holding(registryKey, "other"), nil, body, headers); got != "not_verified" {
				t.Errorf("%q, %s, with another secret: got %s", body, headers, got)
			}
		}
	}
}

func TestTheRegistrySecretOpensNoOtherSender(t *testing.T) {
	for _, body := range []string{
		`{"repository":"https://h.example/a/b","ref":"main","events":[]}`, `{"eventType":"git.push"}`, `{"type":"PUSH_ARTIFACT","event_data":{}}`,
	} {
		if got := receive(t, holding(registryKey, "s"), nil, body, "Authorization: Bearer s|?token=s"); got != "no_secret" {
			t.Errorf("%s: got %s", body, got)
		}
	}
}
