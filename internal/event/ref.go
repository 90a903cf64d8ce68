package event

import "strings"

// RefType tells branches from tags.
type RefType int

const (
	// BranchOrTag is a short name whose sender does not say which it is.
	BranchOrTag RefType = iota
	// Branch is under refs/heads/.
	Branch
	// Tag is under refs/tags/, or in a registry.
	Tag
	// OtherRef is a full name such as refs/pull/1/head.
	OtherRef
	// EveryRef stands for more changes than the sender would list.
	EveryRef
)

// Ref is a branch or tag, and how it moved. Its Name is short, except for an OtherRef.
type Ref struct {
	Type RefType `json:"type"`
	Name string  `json:"name"`
	// Before and After are hashes in lower case. Before is empty for a new ref,
	// After for a deleted one, and either where the sender does not say.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Commits are some of those that the push brought, besides After, the newest first.
	Commits []string `json:"commits,omitempty"`
}

// ParseRef reads a full or short ref name.
func ParseRef(name string) Ref {
	if short, ok := strings.CutPrefix(name, "refs/heads/"); ok {
		return Ref{Type: Branch, Name: short}
	}
	if short, ok := strings.CutPrefix(name, "refs/tags/"); ok {
		return Ref{Type: Tag, Name: short}
	}
	if strings.HasPrefix(name, "refs/") {
		return Ref{Type: OtherRef, Name: name}
	}
	return Ref{Type: BranchOrTag, Name: name}
}

// String is the inverse of ParseRef.
func (r Ref) String() string {
	switch r.Type {
	case Branch:
		return "refs/heads/" + r.Name
	case Tag:
		return "refs/tags/" + r.Name
	case EveryRef:
		return "refs/*"
	default:
		return r.Name
	}
}

// MayBe reports whether the ref can be of type t.
func (r Ref) MayBe(t RefType) bool {
	return r.Type == t || r.Type == BranchOrTag || r.Type == EveryRef
}
