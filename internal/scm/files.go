package scm

import (
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
)

// maxFilesPerCommit is where GitHub cuts a commit's lists short.
const maxFilesPerCommit = 3000

// changedFiles collects the paths that a push changed, and doubts freely: a
// path filter may skip a refresh only on a list that is known to be complete.
type changedFiles struct {
	paths   []string
	partial bool
}

// filesBetween starts a list for a push that moved ref from one commit to another.
// Only a branch that existed, and still does, has commits that tell what changed.
func filesBetween(ref event.Ref, before, after string) changedFiles {
	return changedFiles{partial: !ref.MayBe(event.Branch) || isZeroHash(before) || isZeroHash(after)}
}

func isZeroHash(hash string) bool {
	return hash != "" && strings.Trim(hash, "0") == ""
}

func (c *changedFiles) doubtIf(doubt bool) {
	c.partial = c.partial || doubt
}

// listedCommit is a commit as GitHub, GitLab and Gitea list it.
type listedCommit struct {
	ID       string   `json:"id"`
	Added    []string `json:"added"`
	Modified []string `json:"modified"`
	Removed  []string `json:"removed"`
}

// addCommits takes each commit's lists. Empty ones mean unknown, not unchanged.
func (c *changedFiles) addCommits(commits []listedCommit) {
	for _, commit := range commits {
		count := len(commit.Added) + len(commit.Modified) + len(commit.Removed)
		c.doubtIf(count == 0 || count >= maxFilesPerCommit)
		c.paths = append(append(append(c.paths, commit.Added...), commit.Modified...), commit.Removed...)
	}
}

// doubtUnlessAdvance looks for the signs of a force push, for senders that do not
// flag one. A push that only adds commits lists all total of them, with after and
// without before. So does an amend or a rebase, which cannot be told from it.
func (c *changedFiles) doubtUnlessAdvance(m move, total int64) {
	lists := func(hash string) bool { return slices.Contains(m.commits, hash) }
	c.doubtIf(total != int64(len(m.commits)) || (m.after != "" && !lists(m.after)) || (m.before != "" && lists(m.before)))
}

func idsOf(commits []listedCommit) []string {
	ids := make([]string, len(commits))
	for i := range commits {
		ids[i] = commits[i].ID
	}
	return ids
}

// pushOf is a push to one ref, with the files that its sender lists.
func pushOf(ref event.Ref, files changedFiles) draft {
	return draft{Kind: event.Push, Refs: []event.Ref{ref}, Files: files.paths, AllFiles: !files.partial && len(files.paths) > 0}
}
