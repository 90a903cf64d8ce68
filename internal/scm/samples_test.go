package scm_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/event"
)

func brief(e event.Event, err error) string {
	if err != nil || e.Ignored != "" {
		return describe(e, err)
	}
	files := fmt.Sprintf("%s=%d", filesLabel(&e), len(e.Files))
	return strings.Join(append([]string{string(e.Kind), e.Repos[0].String(), files}, describeCommits(&e)...), " ")
}

// The public samples are other projects' files, so only what they should decode to
// is kept here. SAMPLE_PAYLOADS names a folder of them, as SENDER/NAME.json.
func TestPublicSamplesDecode(t *testing.T) {
	dir := os.Getenv("SAMPLE_PAYLOADS")
	if dir == "" {
		t.Skip("SAMPLE_PAYLOADS is not set")
	}
	expected, err := os.ReadFile("testdata/samples.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(expected)) {
		name, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		payload, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		folder := filepath.Dir(name)
		sender, delivery := restore(t, payload, cmp.Or(map[string]string{"ghcr": "github"}[folder], folder), "")
		if got := brief(sender.Decode(delivery)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
		// explain takes a payload with no word of its sender.
		sender, delivery = restore(t, payload, "", "")
		if got := brief(sender.Decode(delivery)); got != want {
			t.Errorf("%s, taken for %s's:\n got %s\nwant %s", name, sender.Name, got, want)
		}
	}
}
