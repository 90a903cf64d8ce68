package harness

import (
	"os/exec"
	"path/filepath"
	"slices"
)

// Checkout is a directory that holds refnudge's source.
type Checkout string

// CheckOut unpacks a commit of this repository's history.
func CheckOut(t T, commit string) Checkout {
	t.Helper()
	if !hasCommit(t, commit) {
		t.Fatalf("this clone lacks commit %s: if it is shallow, run git fetch --unshallow", commit)
	}
	dir := TempDir(t)
	archive := filepath.Join(dir, "source.tar")
	Output(t, exec.Command("git", "-C", InRepo("."), "archive", "--output", archive, commit))
	Output(t, exec.Command("tar", "-C", dir, "-xf", archive))
	return Checkout(dir)
}

func hasCommit(t T, commit string) bool {
	return Run(t, exec.Command("git", "-C", InRepo("."), "cat-file", "-e", commit+"^{commit}")).Code == 0
}

// Build compiles the checkout's refnudge.
func (c Checkout) Build(t T, flags ...string) Binary {
	t.Helper()
	path := filepath.Join(TempDir(t), "refnudge")
	Output(t, c.goCommand(slices.Concat([]string{"build", "-o", path}, flags)...))
	return Binary(path)
}

// Chart is the directory of the checkout's chart.
func (c Checkout) Chart() string { return filepath.Join(string(c), "charts/refnudge") }

func (c Checkout) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", append(args, "./cmd/refnudge")...)
	cmd.Dir = string(c)
	return cmd
}
