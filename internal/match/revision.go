package match

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// revision is a targetRevision, read as Argo CD resolves it.
type revision struct {
	// name is a short or full ref, perhaps with wildcards. Empty means HEAD.
	name   string
	pinned bool
	// versions, if set, also takes the tags that satisfy it after tagPrefix.
	versions  *semver.Constraints
	tagPrefix string
}

func parseRevision(text, tagPrefix string) revision {
	switch text = strings.Clone(strings.TrimSpace(text)); {
	case text == "" || text == "HEAD":
		return revision{}
	case isFullHash(text):
		return revision{name: text, pinned: true}
	case !strings.ContainsAny(text, "0123456789xX*"+repo.Wildcard):
		return revision{name: text}
	}

	// A template may hide part of a range, as in ~{{version}} or 1.{{minor}}.
	sample := strings.ReplaceAll(text, repo.Wildcard, "1")
	if _, err := semver.NewVersion(sample); err == nil && (sample == text || text == repo.Wildcard) {
		return revision{name: tagPrefix + text}
	}
	versions, err := semver.NewConstraint(sample)
	if err != nil {
		return revision{name: text}
	}
	if sample != text {
		versions, _ = semver.NewConstraint(">=0.0.0-0")
	}
	return revision{name: text, versions: versions, tagPrefix: strings.Clone(tagPrefix)}
}

// isFullHash leaves out short hashes, which give way to a ref of the same name.
func isFullHash(text string) bool {
	digits := strings.TrimPrefix(text, "sha256:")
	return (len(digits) == 40 || len(digits) == 64) && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

func (r *revision) mayBeHead() bool {
	return r.name == "" || repo.Fits(r.name, "HEAD")
}

// stepsFor is what it costs to ask whether the revision follows ref.
func (r *revision) stepsFor(ref *pushedRef) int {
	steps := matchSteps + len(r.name) + len(ref.Name)
	if r.versions != nil {
		steps += parseCost * (len(r.name) + len(ref.Name))
	}
	return steps
}

func (r *revision) follows(ref *pushedRef) bool {
	switch {
	case r.pinned:
		return false
	case ref.Type == event.EveryRef, ref.mayBeDefault && r.mayBeHead():
		return true
	case r.name == "":
		return false
	}
	for _, name := range ref.names {
		if repo.Fits(r.name, name) || (ref.Type == event.Tag && ref.After == "" && repo.Fits(strings.ToLower(r.name), name)) { // Gitea reports an image's tag in lower case.
			return true
		}
	}
	if r.versions == nil || !ref.MayBe(event.Tag) {
		return false
	}
	version := ref.versionAfter(r.tagPrefix)
	return version != nil && r.versions.Check(version)
}

// surelyFollows reports whether a revision that follows ref resolves to its commit.
// Argo CD may show a tag as the commit or as the tag's own object.
func (r *revision) surelyFollows(ref *pushedRef) bool {
	if r.name == "" {
		return ref.isDefault
	}
	return r.versions == nil && ref.Type != event.Tag
}

// namesRequest reports whether it is written as the ref of a pull or merge request.
func (r *revision) namesRequest() bool {
	name := strings.TrimPrefix(r.name, "refs/")
	return strings.HasPrefix(name, "pull") || strings.HasPrefix(name, "merge-requests/")
}
