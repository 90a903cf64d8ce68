package exposure

import (
	"slices"
	"testing"
)

func TestEachNamedHookHasAURLUnderTheWebhooks(t *testing.T) {
	service := Service{Metadata: metadata{Annotations: map[string]string{hooksAnnotation: "b, a"}}}
	service.Spec.ExternalIPs = []string{"192.0.2.1"}
	got := (&Objects{Services: []Service{service}}).Judge("/").Hooks
	if want := []Hook{{"a", "http://192.0.2.1/a"}, {"b", "http://192.0.2.1/b"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
