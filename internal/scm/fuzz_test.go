package scm_test

import (
	"testing"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/scm"
)

func FuzzGitHub(f *testing.F)              { fuzzDecoder(f, "github") }
func FuzzGitLab(f *testing.F)              { fuzzDecoder(f, "gitlab") }
func FuzzGiteaFamily(f *testing.F)         { fuzzDecoder(f, "gitea") }
func FuzzBitbucketCloud(f *testing.F)      { fuzzDecoder(f, "bitbucket-cloud") }
func FuzzBitbucketDataCenter(f *testing.F) { fuzzDecoder(f, "bitbucket-datacenter") }
func FuzzAzureDevOps(f *testing.F)         { fuzzDecoder(f, "azure-devops") }
func FuzzHarbor(f *testing.F)              { fuzzDecoder(f, "harbor") }
func FuzzNexus(f *testing.F)               { fuzzDecoder(f, "nexus") }
func FuzzArtifactory(f *testing.F)         { fuzzDecoder(f, "artifactory") }
func FuzzCodeCommit(f *testing.F)          { fuzzDecoder(f, "codecommit") }
func FuzzECR(f *testing.F)                 { fuzzDecoder(f, "ecr") }
func FuzzACR(f *testing.F)                 { fuzzDecoder(f, "acr") }
func FuzzArtifactRegistry(f *testing.F)    { fuzzDecoder(f, "artifact-registry") }
func FuzzQuay(f *testing.F)                { fuzzDecoder(f, "quay") }
func FuzzDockerHub(f *testing.F)           { fuzzDecoder(f, "docker-hub") }
func FuzzDistribution(f *testing.F)        { fuzzDecoder(f, "distribution") }
func FuzzGeneric(f *testing.F)             { fuzzDecoder(f, "generic") }

// fuzzDecoder checks that any payload gives an error, an ignored event, or one
// with all that matching needs.
func fuzzDecoder(f *testing.F, name string) {
	for _, c := range fixtures(f, name) {
		f.Add(c.Event, []byte(c.Payload))
	}
	f.Fuzz(func(t *testing.T, eventName string, payload []byte) {
		sender, delivery, err := scm.All().Restore(payload, name, eventName)
		if err != nil {
			return
		}
		e, err := sender.Decode(delivery)
		if err != nil || e.Ignored != "" {
			return
		}
		needsRefs := e.Kind == event.Push || e.Kind == event.Artifact
		if len(e.Repos) == 0 || needsRefs != (len(e.Refs) > 0) || (e.AllFiles && len(e.Files) == 0) {
			t.Errorf("unusable event %+v", e)
		}
	})
}
