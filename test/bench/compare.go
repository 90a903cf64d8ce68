package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

const (
	// fanOut sets follow one repository. Every other set has one of its own.
	fanOut, firstShared = 200, 800
	quickPushes         = 300
)

// comparison runs each receiver in turn on the same sets.
type comparison struct {
	*bench
	table
	sets *harness.Namespace
	size int
}

func (b *bench) compare() {
	c := &comparison{bench: b, sets: b.cluster.Namespace(b.t, "argocd")}
	c.sets.PrepareForArgoCD()

	// Argo CD gets fewer deliveries as each gets dearer, and still spends seconds on them.
	for _, round := range []struct{ sets, argoDeliveries int }{{10, 10_000}, {1000, 500}, {10_000, 40}} {
		c.growTo(round.sets)
		_, refnudge := b.serve(c.sets.Kubeconfig())
		c.measure(refnudge, 10_000)
		if besideArgoCD() {
			c.measure(b.receiverAt(harness.FindArgoCD(b.t).StartStandby(c.sets)), round.argoDeliveries)
		}
	}
	c.printComparison()
}

func setName(i int) string { return fmt.Sprint("set-", i) }

func (c *comparison) growTo(size int) {
	c.t.Logf("creating ApplicationSets, up to %d", size)
	c.sets.Apply(harness.Many(size, func(i int) string {
		if i >= firstShared && i < firstShared+fanOut {
			return harness.Set(setName(i), harness.GitGenerator(harness.RepoURL("shared"), "HEAD"))
		}
		return harness.GitSet(setName(i))
	})[c.size:]...)
	c.size = size
}

func (c *comparison) measure(r receiver, deliveries int) {
	defer c.unannotate()
	defer c.forgetDeliveries(c.sets)
	defer r.Kill()
	// Argo CD listens before it has read the sets.
	harness.Eventually(c.t, "a push has an effect", func() bool {
		r.post(c.payloads.push(setName(0)))
		r.awaitIdle()
		return c.sets.Annotation(harness.SetKind, setName(0), harness.SetRefresh) != ""
	})

	of := fmt.Sprintf(", %d sets", c.size)
	c.add("CPU per delivery"+of, r.cpuPerDelivery(deliveries, c.unfollowedPush()))
	c.add("Peak memory"+of, r.peakMemory())
	if c.size < 1000 {
		return
	}
	var samples []time.Duration
	for i := range 21 {
		samples = append(samples, c.timeToAnnotate(r, setName(2+i), 1))
	}
	c.add("Push to annotation"+of, elapsed(rankOf(50, samples)))
	if c.size == 1000 {
		c.add(fmt.Sprintf("One push to %d sets", fanOut), elapsed(c.timeToAnnotate(r, "shared", fanOut)))
		c.add(fmt.Sprintf("API requests for %d quick pushes", quickPushes), c.requestsForQuickPushes(r))
	}
}

// unfollowedPush is a captured one where there are samples.
func (c *comparison) unfollowedPush() harness.Delivery {
	samples := os.Getenv("SAMPLE_PAYLOADS")
	if samples == "" {
		return c.payloads.push("unfollowed")
	}
	body, err := os.ReadFile(filepath.Join(samples, "github/push.json"))
	harness.Check(c.t, err)
	return c.payloads.sign("github", body)
}

// timeToAnnotate runs from the start of the request until a watch has shown each annotation.
func (c *comparison) timeToAnnotate(r receiver, repository string, sets int) time.Duration {
	r.awaitIdle()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "argoproj.io/v1alpha1", Kind: harness.SetKind + "List"}}
	harness.Check(c.t, c.sets.Client.List(ctx, list, client.Limit(1)))
	changes, err := c.sets.Client.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	harness.Check(c.t, err)

	push, annotated, replied := c.payloads.push(repository), map[string]bool{}, make(chan harness.Reply, 1)
	defer func() { <-replied }()
	return timed(func() {
		go func() { replied <- r.post(push) }()
		for len(annotated) < sets {
			set, ok := (<-changes.ResultChan()).Object.(*metav1.PartialObjectMetadata)
			if !ok {
				c.t.Fatalf("only %d of %d sets were annotated", len(annotated), sets)
			}
			if set.Annotations[harness.SetRefresh] != "" {
				annotated[set.Name] = true
			}
		}
	})
}

func (c *comparison) requestsForQuickPushes(r receiver) figure {
	before, push := c.apiRequests(), c.payloads.push(setName(1))
	for range quickPushes {
		r.post(push)
	}
	// Long enough for any write that was put off.
	time.Sleep(3 * time.Second)
	r.awaitIdle()
	return figure{value: c.apiRequests() - before}
}

// apiRequests is the API server's own count for ApplicationSets, watches aside.
func (c *comparison) apiRequests() float64 {
	admin, err := rest.HTTPClientFor(c.cluster.Config)
	harness.Check(c.t, err)
	request, err := http.NewRequest(http.MethodGet, strings.TrimSuffix(c.cluster.Config.Host, "/")+"/metrics", nil)
	harness.Check(c.t, err)
	page, err := harness.Do(admin, request)
	harness.Check(c.t, err)
	return harness.SumSeries(page.Body, func(line string) bool {
		return strings.HasPrefix(line, "apiserver_request_total") &&
			strings.Contains(line, `resource="applicationsets"`) && !strings.Contains(line, `verb="WATCH"`)
	})
}

func (c *comparison) unannotate() {
	for _, name := range c.sets.Annotated(harness.SetKind, harness.SetRefresh) {
		c.sets.Unannotate(harness.SetKind, name, harness.SetRefresh, harness.Owed)
	}
}
