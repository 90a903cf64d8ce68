package scm

import (
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
)

// typedRef reads a short name whose type comes in a field of its own.
func typedRef(refType, name string) event.Ref {
	switch refType {
	case "branch":
		return event.Ref{Type: event.Branch, Name: name}
	case "tag", "annotated_tag":
		return event.Ref{Type: event.Tag, Name: name}
	default:
		return event.ParseRef(name)
	}
}

// identified is an object, such as a commit, of which only the id is read.
type identified struct {
	ID string `json:"id"`
}

// move is how a ref moved, in the payload's own text.
type move struct {
	before, after string
	// tagged is the commit that a tag now points to, if the payload names it. A
	// tag's after cannot stand in: for an annotated one it is the tag object.
	tagged string
	// commits are those that the push brought, the newest first.
	commits []string
}

// of returns the ref with its commits.
func (m move) of(ref event.Ref) event.Ref {
	ref.Before, ref.After = event.ParseCommit(m.before), event.ParseCommit(m.after)
	if ref.Type == event.Tag && ref.After != "" {
		ref.After = event.ParseCommit(m.tagged)
	}
	if ref.After == "" {
		// The list may hold the newest commit, which would pass for an older one.
		return ref
	}
	for _, text := range m.commits {
		if len(ref.Commits) == limits.MaxCommits {
			break
		}
		if commit := event.ParseCommit(text); commit != "" && !event.SameCommit(commit, ref.After) {
			ref.Commits = append(ref.Commits, commit)
		}
	}
	return ref
}
