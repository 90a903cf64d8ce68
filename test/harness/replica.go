package harness

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
)

// Binary is a built refnudge.
type Binary string

// Build compiles refnudge, with further flags such as -race.
func Build(t T, flags ...string) Binary {
	t.Helper()
	return Checkout(InRepo(".")).Build(t, flags...)
}

// Command prepares a subcommand.
func (b Binary) Command(env []string, args ...string) *exec.Cmd {
	return Command(append([]string{"GORACE=halt_on_error=1"}, env...), string(b), args...)
}

// Replica is a running refnudge serve.
type Replica struct {
	*Process
	// Addr is the webhook's host and port. The others are URLs with no path.
	Addr, URL, MetricsURL, StatusURL string
}

// Launch starts refnudge serve, with Secret for GitHub, and waits until it listens.
// Each option is a setting, as NAME=value, or a flag.
func (b Binary) Launch(t T, options ...string) *Replica {
	t.Helper()
	args, env := []string{"serve"}, []string{
		"REFNUDGE_LISTEN_ADDR=127.0.0.1:0", "REFNUDGE_METRICS_ADDR=127.0.0.1:0", "REFNUDGE_STATUS_ADDR=127.0.0.1:0",
		"REFNUDGE_GITHUB_SECRET=" + Secret,
	}
	for _, option := range options {
		if strings.HasPrefix(option, "--") {
			args = append(args, option)
		} else {
			env = append(env, option)
		}
	}
	r := &Replica{Process: Start(t, b.Command(env, args...))}
	r.AwaitLog(`"msg":"listening"`)
	for line := range strings.Lines(r.Log()) {
		var said struct {
			Msg, Webhook, Metrics, Status string
			HTTPS                         bool
		}
		if json.Unmarshal([]byte(line), &said) == nil && said.Msg == "listening" {
			r.Addr, r.URL, r.MetricsURL, r.StatusURL = said.Webhook, "http://"+said.Webhook, "http://"+said.Metrics, "http://"+said.Status
			if said.HTTPS {
				r.URL = "https://" + said.Webhook
			}
		}
	}
	return r
}

// Serve launches refnudge and waits until it is ready.
func (b Binary) Serve(t T, options ...string) *Replica {
	t.Helper()
	r := b.Launch(t, options...)
	r.AwaitReady()
	return r
}

// AwaitReady waits until /readyz answers 200.
func (r *Replica) AwaitReady() {
	r.t.Helper()
	Eventually(r.t, "refnudge is ready", func() bool { return Get(r.t, r.MetricsURL+"/readyz").Status == http.StatusOK })
}

// Deliver posts to the webhook path.
func (r *Replica) Deliver(d Delivery) Reply {
	r.t.Helper()
	reply, err := d.Post(defaultClient(), r.URL+"/api/webhook")
	Check(r.t, err)
	return reply
}

// Metric sums the series that start with prefix.
func (r *Replica) Metric(prefix string) float64 {
	r.t.Helper()
	return SumSeries(Get(r.t, r.MetricsURL+"/metrics").Body, func(line string) bool { return strings.HasPrefix(line, prefix) })
}

// SumSeries sums the chosen lines of a page of metrics.
func SumSeries(page string, chosen func(line string) bool) float64 {
	var sum float64
	for line := range strings.Lines(page) {
		if chosen(line) {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			sum += value
		}
	}
	return sum
}
