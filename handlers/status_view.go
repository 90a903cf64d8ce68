package handlers

import (
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/scm"
)

// view is a report as the page lays it out.
type view struct {
	*report
	// ID is set on a delivery's own page.
	ID, Query string
	// Matched refreshed something. Noise did not, and is grouped unless it was searched for.
	Matched, Noise    []row
	Rejected, Stalled int
}

// row is a delivery, and the objects to show under it.
type row struct {
	sharedDelivery
	// Query is the part of the search that its link carries on.
	Query   string
	Objects []history.Object
	// Earlier are the older deliveries of its group.
	Earlier []sharedDelivery
}

func newView(r *report, asked search) *view {
	v := &view{report: r, ID: asked.id, Query: asked.text}
	for _, d := range r.Deliveries {
		shown := row{sharedDelivery: d, Query: wordsInObjects(d, asked.text), Objects: objectsToShow(d, asked)}
		if v.Stalled = max(v.Stalled, d.StalledSeconds); d.Matched > 0 || asked.id != "" || asked.text != "" {
			v.Matched = append(v.Matched, shown)
		} else {
			v.Noise = append(v.Noise, shown)
		}
	}
	v.Noise = fold(v.Noise, func(d row) string { return d.Hook + " " + d.Sender + " " + d.Repository + " " + d.Ignored },
		func(kept *row, d row) { kept.Earlier = append(kept.Earlier, d.sharedDelivery) })
	for _, group := range r.Rejections {
		v.Rejected += group.Count
	}
	// A repository with no working hook comes first.
	slices.SortStableFunc(r.Index.Repositories, func(a, b match.Followed) int { return a.LastHeard.Compare(b.LastHeard) })
	return v
}

func wordsInObjects(d sharedDelivery, text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(strings.ToLower(text)), func(word string) bool {
		return !slices.ContainsFunc(d.Decisions, func(object history.Object) bool { return strings.Contains(object.Path(), word) })
	}), " ")
}

// objectsToShow are those searched for and, in the list, the failures.
func objectsToShow(d sharedDelivery, asked search) []history.Object {
	words := strings.Fields(strings.ToLower(asked.text))
	return slices.DeleteFunc(slices.Clone(d.Decisions), func(object history.Object) bool {
		holds := func(word string) bool { return strings.Contains(object.Path(), word) }
		if asked.id != "" {
			return slices.ContainsFunc(words, func(word string) bool { return !holds(word) })
		}
		return object.Word != controller.Failed && !slices.ContainsFunc(words, holds)
	})
}

// Total counts its matches and near misses.
func (r row) Total() int { return r.Matched + r.NearMisses }

// Times counts the deliveries that it stands for.
func (r row) Times() int { return max(r.Count, 1) + len(r.Earlier) }

// UnlistedFailures counts the failures that Objects leaves out.
func (r row) UnlistedFailures() int {
	left := r.Outcomes[controller.Failed]
	for _, object := range r.Objects {
		if object.Word == controller.Failed {
			left--
		}
	}
	return left
}

// Command is a first delivery to try, or empty if send has no sender to use.
func (v *view) Command() string {
	// The name comes from a tenant, and goes into a shell.
	plain, repository := regexp.MustCompile(`^\w[\w.-]*/[\w./-]+$`), "example.com/acme/deploy"
	if i := slices.IndexFunc(v.Index.Repositories, func(f match.Followed) bool { return plain.MatchString(f.Repository) }); i >= 0 {
		repository = v.Index.Repositories[i].Repository
	}
	for _, sender := range v.Senders {
		if sender.Access != scm.Closed && slices.Contains([]string{event.Generic, event.GitHub, event.GitLab, event.Gitea}, sender.Name) {
			command := fmt.Sprintf("%s --sender %s --repo https://%s --ref main", v.Send, sender.Name, repository)
			if sender.Access == scm.Unsigned {
				command += " --unsigned"
			}
			return command
		}
	}
	return ""
}

func pageFunctions() template.FuncMap {
	return template.FuncMap{
		"plural":  plural,
		"words":   func(code string) string { return strings.ReplaceAll(code, "_", " ") },
		"split":   strings.Split,
		"odd":     func(n int) bool { return n%2 == 1 },
		"millis":  func(n int64) time.Duration { return time.Duration(n) * time.Millisecond },
		"seconds": func(n int) time.Duration { return time.Duration(n) * time.Second },
		"clock":   func(t time.Time) string { return t.UTC().Format("Jan 2 15:04:05") },
		"short":   func(commit string) string { return fmt.Sprintf("%.7s", strings.TrimPrefix(commit, "sha256:")) },
		"branch":  func(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") },
	}
}

// visible writes invisible and direction-changing characters as escapes. It is given
// the whole page, so that no field can be forgotten.
func visible(page string) string {
	var out strings.Builder
	for _, r := range page {
		if r == '\n' || (unicode.IsPrint(r) && (r <= unicode.MaxASCII || !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
