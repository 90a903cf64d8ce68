package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/test/harness"
)

// features measures the journal, waiting, the merged page, hooks, forwarding and registries.
func (b *bench) features() {
	awaited := b.cluster.Namespace(b.t, "awaited")
	b.atBothSizes(func(s survey) {
		s.takeover("SIGTERM", (*harness.Process).Terminate)
		s.takeover("SIGKILL", (*harness.Process).Kill)
		s.mergedPage()
		s.hooks()
		s.forwarding()
		s.registry()
		s.waiting(awaited)
	})
}

func (s survey) takeover(signal string, stop func(*harness.Process)) {
	n, entries := s.cluster.Namespace(s.t, "takeover-"), 30*s.scale
	n.Apply(harness.Many(entries, ownApp)...)
	apps := n.WatchApps()
	survivor := s.binary.Serve(s.t, n.Kubeconfig())
	defer survivor.Kill()
	// At this pace it leaves nearly every write to the survivor.
	leaver, r := s.serve(n.Kubeconfig(), "REFNUDGE_WRITES_PER_SECOND=1")
	defer leaver.Kill()
	var posts sync.WaitGroup
	for i := range entries {
		posts.Go(func() { r.post(s.payloads.push(appName(i))) })
	}
	posts.Wait()
	if held := leaver.Metric("refnudge_journal_entries"); held != float64(entries) {
		s.t.Fatalf("the journal has %v entries of %d", held, entries)
	}

	start := time.Now()
	stop(leaver.Process)
	harness.Eventually(s.t, "the survivor writes", func() bool { return survivor.Metric("refnudge_refreshes_total") > 0 })
	s.add("From "+signal+" to another replica's first write, 30 entries", seconds(time.Since(start)))
	harness.Eventually(s.t, "every Application is asked", func() bool { return apps.Count(harness.Seen.Asked) == entries })
	s.add("From "+signal+" to its last write", seconds(time.Since(start)))
}

func (s survey) mergedPage() {
	const deliveries = 100
	n := s.cluster.Namespace(s.t, "page-")
	// So many that have the commit already are not written, which keeps filling the replicas quick.
	n.Apply(harness.Many(40, monorepoApp)...)
	var replica *harness.Replica
	push := s.payloads.push("monorepo")
	for range 2 * s.scale {
		var r receiver
		replica, r = s.serve(n.Kubeconfig())
		defer r.Kill()
		for range deliveries {
			r.post(push)
		}
	}
	harness.Eventually(s.t, "the page has every delivery", func() bool {
		return strings.Count(harness.Get(s.t, replica.StatusURL+"/status.json").Body, `"matched":40,`) == 2*s.scale*deliveries
	})
	for _, c := range [][2]string{{"Status page, 2 replicas with 100 deliveries each, to 40 Applications", "/"}, {"The same as JSON", "/status.json"}} {
		var page harness.Reply
		s.add(c[0], percentile(50, 11, func() { page = harness.Get(s.t, replica.StatusURL+c[1]) }))
		if page.Status != http.StatusOK {
			s.t.Fatalf("the page failed: %.300s", page)
		}
		s.add("Size of "+c[1], figure{float64(len(page.Body)) / (1 << 10), "KiB"})
	}
}

func (s survey) hooks() {
	_, r := s.serve(s.withHooks(200*s.scale, "webhook.github.secret")...)
	defer r.Kill()
	const window = 3 * time.Second
	before := r.CPU()
	time.Sleep(window)
	s.add("CPU per idle second, 200 hooks", elapsed((r.CPU()-before)/(window/time.Second)))

	r.url += "/" + teamName(1)
	push := s.payloads.push("unfollowed")
	s.expect(r, push, `"hook":"`+teamName(1)+`"`)
	s.add("Reply to a push to one of them", percentile(50, 1000, func() { r.post(push) }))
}

// forwarding has one replica play every target, each as a named hook.
func (s survey) forwarding() {
	count := 10 * s.scale
	_, target := s.serve(s.withHooks(count, "webhook.generic.secret")...)
	defer target.Kill()
	_, r := s.serve(s.withConfig("forward", count, func(name string) (fields, secretFile string) {
		return fmt.Sprintf("url: %q", target.url+"/"+name), "forward/" + name
	})...)
	defer r.Kill()

	push := s.payloads.push("unfollowed")
	deliver := func() { s.expect(r, push, `"forwarded":[`) }
	harness.Eventually(s.t, "every target answers in time", func() bool {
		return strings.Count(r.post(push).Body, `"result":"delivered"`) == count
	})
	s.add("Reply to a push that is forwarded to 10 targets", percentile(50, 101, deliver))
	before := r.CPU()
	done := repeat(100, func(int) { deliver() })
	s.add("CPU per such push", elapsed((r.CPU()-before)/time.Duration(done)))
}

func teamName(i int) string { return fmt.Sprint("team-", i) }

func (s survey) withHooks(count int, key string) []string {
	return s.withConfig("hooks", count, func(name string) (fields, secretFile string) {
		return "repos: [github.com/acme/*, ghcr.io/" + name + "/*]", "hooks/" + name + "/" + key
	})
}

// withConfig returns the settings of a replica in an empty namespace, whose config file has one list.
func (s survey) withConfig(list string, count int, item func(name string) (fields, secretFile string)) []string {
	secrets := harness.TempDir(s.t)
	items := harness.Many(count, func(i int) string {
		fields, secretFile := item(teamName(i))
		harness.WriteFile(s.t, secrets, secretFile, harness.Secret)
		return fmt.Sprintf("- {name: %s, %s}\n", teamName(i), fields)
	})
	file := harness.WriteFile(s.t, harness.TempDir(s.t), "config.yaml", list+":\n"+strings.Join(items, ""))
	return []string{"REFNUDGE_CONFIG_FILE=" + file, "REFNUDGE_SECRETS_DIR=" + secrets, s.cluster.Namespace(s.t, list+"-").Kubeconfig()}
}

func (s survey) registry() {
	n, count := s.cluster.Namespace(s.t, "registry-"), 10*s.scale
	n.Apply(harness.Many(count, func(i int) string {
		return harness.App(appName(i), "", `source: {repoURL: registry.example.com/charts, chart: web, targetRevision: "1.*"}`)
	})...)
	_, r := s.serve(append(everySecret(), n.Kubeconfig())...)
	defer r.Kill()
	unfollowed := s.payloads.make("distribution push", s.shape())
	s.expect(r, unfollowed, `"outcome":"no_match"`)
	s.add("CPU per Distribution push of 2 tags that nothing follows", r.cpuPerDelivery(2000, unfollowed))
	push := s.payloads.make("distribution push", shape{Repository: "web", Items: 1})
	s.add("Reply to one of a chart that 10 Applications follow", elapsed(timed(func() { s.expect(r, push, fmt.Sprintf(`"matched":%d,`, count)) })))
}

// waiting adds to the Applications that n has, since creating them takes most of the time.
func (s survey) waiting(n *harness.Namespace) {
	count := 1000 * s.scale
	n.Apply(harness.Many(count, monorepoApp)[len(n.Annotated(harness.AppKind, "")):]...)
	_, r := s.serve(n.Kubeconfig())
	defer s.forgetDeliveries(n)
	defer r.Kill()

	sender, push, err := scm.All().Restore(s.payloads.push("monorepo").Body, "github", "")
	harness.Check(s.t, err)
	pushed, err := sender.Decode(push)
	harness.Check(s.t, err)
	poll := signed(sender, sender.Wrap(scm.Message{Event: pushed, Since: time.Now().Add(time.Second).UnixNano()}))
	if reply := r.post(poll); strings.Count(reply.Body, `"name":"app-`) != count {
		s.t.Fatalf("a poll does not list %d Applications: %.300s", count, reply)
	}
	s.add("CPU per poll of `send --wait`, 1,000 Applications", r.cpuPerDelivery(50, poll))
	s.add("`send --wait`, when they all have the commit", s.command([]string{"REFNUDGE_GITHUB_SECRET=" + harness.Secret},
		"send", r.url, "--repo", harness.RepoURL("monorepo"), "--ref", "main", "--commit", hash(0), "--wait", "--timeout=1m"))
}
