package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/progress"
)

// These keep a push to thousands readable in a job's log.
const (
	changesPerPoll = 5
	changesInAll   = 100
	tableRows      = 50
)

// narrator writes a line for what is new in a wait, and nothing while nothing is.
type narrator struct {
	notes   io.Writer
	started time.Time
	// told counts the changes that were named. counts and trouble are the last said.
	told            int
	counts, trouble string
}

func (n *narrator) say(text string) {
	fmt.Fprintf(n.notes, "%4.0fs  %s\n", time.Since(n.started).Seconds(), printable(limits.Clip(text)))
}

func (n *narrator) retrying(err error) {
	if err.Error() != n.trouble {
		n.trouble = err.Error()
		n.say("trying again: " + n.trouble)
	}
}

func (n *narrator) tell(tally *progress.Tally, changed []progress.Row) {
	named := changed[:min(len(changed), changesPerPoll, changesInAll-n.told)]
	n.told += len(named)
	for _, row := range named {
		line := fmt.Sprintf("%s: %s: %s: %s", row.Cluster, row.Key, row.Word, row.Detail)
		n.say(strings.TrimSuffix(strings.TrimPrefix(line, ": "), ": "))
	}
	counts := countsOf(tally)
	if counts != n.counts && len(named) < len(changed) {
		n.say(fmt.Sprintf("%d changes are not shown; in all: %s", len(changed)-len(named), counts))
	}
	n.counts = counts
}

func countsOf(tally *progress.Tally) string {
	var counts []string
	for _, standing := range []progress.Standing{progress.Failed, progress.Pending, progress.Reached, progress.Manual} {
		if count := tally.Count(standing); count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", standing))
		}
	}
	return cmp.Or(strings.Join(counts, ", "), "no object was reported")
}

// ending is what came of a wait, and its JSON.
type ending struct {
	// Result is reached, failed or timed_out.
	Result  string         `json:"result"`
	Level   progress.Level `json:"level"`
	Objects []progress.Row `json:"objects"`
}

func (e ending) print(out io.Writer, as format) error {
	if as == jsonFormat {
		return printJSON(out, e)
	}
	if len(e.Objects) == 0 {
		return nil
	}
	table := [][]string{{"CLUSTER", "KIND", "NAME", "STANDING", "OUTCOME", "DETAIL"}}
	for _, row := range e.Objects[:min(len(e.Objects), tableRows)] {
		table = append(table, []string{cmp.Or(row.Cluster, "-"), string(row.Kind), row.Path(), string(row.Standing), string(row.Word), row.Detail})
	}
	if !slices.ContainsFunc(e.Objects, func(row progress.Row) bool { return row.Cluster != "" }) {
		for i := range table {
			table[i] = table[i][1:]
		}
	}
	if err := printTable(out, table); err != nil || len(e.Objects) <= tableRows {
		return err
	}
	_, err := fmt.Fprintf(out, "%d more are not shown: -o json has them all\n", len(e.Objects)-tableRows)
	return err
}
