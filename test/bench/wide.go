package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/refnudge/refnudge/test/harness"
)

const wideDeliveries = 5000

// survey measures at one scale of input.
type survey struct {
	*bench
	*table
	scale int
}

func (b *bench) atBothSizes(measure func(survey)) {
	var results table
	for _, scale := range []int{1, 10} {
		measure(survey{b, &results, scale})
	}
	results.print("Input, at the usual size", "Usual", "Ten times", "Growth")
}

func (s survey) add(row string, f figure) {
	s.report(s.t, fmt.Sprintf("%d times the usual size", s.scale), row, f)
}

func (b *bench) wide() {
	b.atBothSizes(func(s survey) {
		s.senders()
		s.https()
		s.monorepo()
		s.templates()
		s.heavyCluster()
	})
}

// manifests writes count objects, times the scale, and returns the flag that reads them.
func (s survey) manifests(count int, object func(int) string) string {
	return "--manifests=" + harness.WriteFile(s.t, harness.TempDir(s.t), "objects.yaml", strings.Join(harness.Many(count*s.scale, object), "\n---\n"))
}

func (s survey) shape() shape {
	return shape{Repository: "unfollowed", Branch: "main", Items: 2 * s.scale, Files: 3}
}

func (s survey) senders() {
	replica, r := s.serve(append(everySecret(), s.manifests(1000, ownApp))...)
	defer r.Kill()
	for _, name := range []string{
		"github push", "github pull request", "gitlab push", "gitea push", "bitbucket-cloud push",
		"bitbucket-datacenter push", "azure-devops push", "harbor push", "generic push",
	} {
		s.add("CPU per "+name, r.cpuPerDelivery(wideDeliveries, s.payloads.make(name, s.shape())))
	}
	push := s.payloads.make("github push", s.shape())
	s.add("CPU per github push as a form", r.cpuPerDelivery(wideDeliveries, harness.GitHub("push", "payload="+url.QueryEscape(string(push.Body)))))

	probe := func() {
		request, err := http.NewRequest(http.MethodGet, replica.URL+"/readyz", nil)
		harness.Check(s.t, err)
		_, err = harness.Do(r.client, request)
		harness.Check(s.t, err)
	}
	s.add("CPU per probe", r.cpuPer(wideDeliveries, func(int) { probe() }))
	var load sync.WaitGroup
	for range 4 * s.scale {
		load.Go(func() { repeat(1_000_000, func(int) { r.post(push) }) })
	}
	s.add("Probe beside 4 clients that post without a pause, 99th percentile", percentile(99, 1_000_000, probe))
	load.Wait()
	s.add("`send`", s.command([]string{"REFNUDGE_GITHUB_SECRET=" + harness.Secret},
		"send", r.url, "--payload", harness.WriteFile(s.t, harness.TempDir(s.t), "push.json", string(push.Body))))
}

func (s survey) https() {
	_, r := s.serve("REFNUDGE_TLS_SELF_SIGNED=true", s.manifests(1000, ownApp))
	defer r.Kill()
	push := s.payloads.make("github push", s.shape())
	s.add("CPU per github push over HTTPS", r.cpuPerDelivery(wideDeliveries, push))
	r.client = harness.NewClient(false)
	s.add("The same, with a handshake for each", r.cpuPerDelivery(wideDeliveries, push))
}

func (s survey) monorepo() {
	manifests := s.manifests(2000, filteredApp)
	replica, r := s.serve(manifests)
	defer r.Kill()
	for _, c := range []struct {
		row string
		shape
	}{
		{"CPU per push of 2,000 commits and files, 2,000 Applications with path filters", shape{"monorepo", "main", 2000, s.scale}},
		{"The same Applications, a push of one file", shape{"monorepo", "main", 1, 1}},
		{"The same Applications, a push to another branch", shape{"monorepo", "feature", 1, 1}},
	} {
		push := s.payloads.make("github push", c.shape)
		var reply struct{ Matched, NearMisses int }
		harness.Check(s.t, json.Unmarshal([]byte(r.post(push).Body), &reply))
		if reply.Matched+reply.NearMisses != 2000*s.scale || (reply.Matched > 0 && c.Items == 1) {
			s.t.Fatalf("%s: the reply has %+v", c.row, reply)
		}
		s.add(c.row, r.cpuPerDelivery(500, push))
		if c.Items > 1 {
			s.add("Applications that such a push refreshes, because checking them would cost too much", figure{value: float64(reply.Matched)})
		}
	}
	s.add("Status page, with 100 such deliveries", percentile(50, 21, func() { harness.Get(s.t, replica.StatusURL) }))
	s.add("The same as JSON", percentile(50, 21, func() { harness.Get(s.t, replica.StatusURL+"/status.json") }))
	s.add("`explain --manifests` on those Applications", s.command(nil, "explain", manifests, "--repo", harness.RepoURL("monorepo"), "--ref", "main"))
}

func (s survey) templates() {
	r := s.startUp("3,000 matrix and wildcard sets, from YAML", s.manifests(3000, templatedSet))
	defer r.Kill()
	push := s.payloads.push("team-1-web")
	s.expect(r, push, `"matched":1,`)
	s.add("CPU per push that matches one of them", r.cpuPerDelivery(wideDeliveries, push))
}

func (s survey) heavyCluster() {
	n, count := s.cluster.Namespace(s.t, "wide-"), 1000*s.scale
	n.Apply(harness.Many(count, heavyApp)...)
	n.Apply(`{apiVersion: v1, kind: Service, metadata: {name: refnudge, labels: {app.kubernetes.io/name: refnudge}},
  spec: {type: LoadBalancer, externalIPs: [192.0.2.1], ports: [{name: webhook, port: 7000}]}}`)

	r := s.startUp("1,000 Applications with 16 KB of status, from the cluster", n.Kubeconfig())
	defer r.Kill()
	s.add("CPU per status change", r.cpuPer(count, func(i int) {
		n.Patch(harness.AppKind, appName(i), `{"status":{"reconciledAt":"2026-03-04T05:06:07Z"}}`)
	}))
	s.add("Peak memory, start-up and changes included", r.peakMemory())
	env := []string{n.Kubeconfig()}
	s.add("`explain` on that cluster", s.command(env, "explain", "--repo", harness.RepoURL(appName(1)), "--ref", "main"))
	s.add("`status` on that cluster", s.command(env, "status", "--namespace", n.Name))
}

func (s survey) startUp(objects, source string) (r receiver) {
	s.add("Start-up with "+objects, elapsed(timed(func() { _, r = s.serve(source) })))
	s.add("Peak memory of a start-up with "+strings.Fields(objects)[0]+" such objects", r.peakMemory())
	return r
}

// command is the median wall time of a subcommand.
func (s survey) command(env []string, args ...string) figure {
	return percentile(50, 11, func() { harness.Output(s.t, s.binary.Command(env, args...)) })
}

// expect makes sure that a measurement takes the path that it is named for.
func (s survey) expect(r receiver, d harness.Delivery, text string) {
	if reply := r.post(d); !strings.Contains(reply.Body, text) {
		s.t.Fatalf("expected %s in %.300s", text, reply)
	}
}
