// Package harness runs the real binary beside real servers, on loopback. The
// tests, the demo and the benchmark share it.
package harness

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// T is the part of testing.TB that the harness needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

// Program is a T for code outside a test. It cleans up on failure and on a signal.
type Program struct {
	mu       sync.Mutex
	cleanups []func()
	failed   bool
}

// Main runs body, cleans up, and exits with body's code.
func Main(body func(T) int) {
	p := &Program{}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Otherwise a closed pipe, as in make demo | head, would end it before clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		p.exit(1)
	}()
	p.exit(body(p))
}

// exit keeps the lock, so that only the first caller cleans up.
func (p *Program) exit(code int) {
	p.mu.Lock()
	for _, cleanup := range slices.Backward(p.cleanups) {
		cleanup()
	}
	os.Exit(code)
}

// Helper does nothing.
func (p *Program) Helper() {}

// Failed reports whether Fatalf was called.
func (p *Program) Failed() bool { return p.failed }

// Logf prints to standard error.
func (p *Program) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// Fatalf prints, cleans up and exits.
func (p *Program) Fatalf(format string, args ...any) {
	p.Logf(format, args...)
	p.failed = true
	p.exit(1)
}

// Cleanup registers a function to run at exit.
func (p *Program) Cleanup(cleanup func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, cleanup)
}

// Check fails on an error.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Eventually waits for a condition. The minute is a bound, not a promise of speed.
func Eventually(t T, what string, condition func() bool) {
	t.Helper()
	if !Within(time.Minute, condition) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

// Within waits for a condition, and reports whether it came in time.
func Within(limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Unchanged returns a condition: that value has given the same answer for a while.
func Unchanged[V comparable](while time.Duration, value func() V) func() bool {
	last, since := value(), time.Now()
	return func() bool {
		if now := value(); now != last {
			last, since = now, time.Now()
		}
		return time.Since(since) >= while
	}
}

// Sizes reads positive numbers, separated by commas, from a variable.
func Sizes(t T, variable, otherwise string) []int {
	t.Helper()
	var sizes []int
	for text := range strings.SplitSeq(cmp.Or(os.Getenv(variable), otherwise), ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 {
			t.Fatalf("%s holds %q: use a whole number above 0", variable, text)
		}
		sizes = append(sizes, size)
	}
	return sizes
}

// Size reads one positive number from a variable.
func Size(t T, variable string, otherwise int) int {
	t.Helper()
	return Sizes(t, variable, strconv.Itoa(otherwise))[0]
}

// InRepo returns the absolute path of a file in the checkout.
func InRepo(path string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "../../..", path)
}

// Tool finds a program on the PATH or in .tools, and fails without it.
func Tool(t T, name string) string {
	t.Helper()
	for _, candidate := range []string{name, InRepo(".tools/bin/" + name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed: run test/install-tools.sh %s", name, name)
	return ""
}

// TempDir makes a directory that is removed at clean-up.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "refnudge-")
	Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// WriteFile writes a file and the directories above it, and returns its path.
func WriteFile(t T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// FreeAddr returns a loopback address for a program that cannot report its own.
func FreeAddr(t T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// AwaitListener waits until something accepts connections at addr.
func AwaitListener(t T, addr string) {
	t.Helper()
	Eventually(t, addr+" is listening", func() bool {
		connection, err := net.Dial("tcp", addr)
		return err == nil && connection.Close() == nil
	})
}
