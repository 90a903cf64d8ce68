package scm

import (
	"slices"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
)

// bound makes an event small enough to keep, whoever sent it. Whatever it drops,
// or decoding lost, widens what the event refreshes.
func (e *draft) bound(lost losses) {
	e.boundFiles()
	if lost.values > 0 {
		// What was left out may have been a list of files, or a flag.
		e.AllFiles = false
	}
	if len(e.DefaultBranch) > limits.MaxName {
		e.DefaultBranch = ""
	}
	tooLong := func(ref event.Ref) bool { return len(ref.Name) > limits.MaxName }
	if lost.inRefs || len(e.Refs) > limits.MaxRefs || slices.ContainsFunc(e.Refs, tooLong) {
		e.Refs, e.AllFiles = []event.Ref{{Type: event.EveryRef}}, false
	}
}

func (e *draft) boundFiles() {
	count, text := 0, 0
	kept := slices.DeleteFunc(e.Files, func(path string) bool {
		count, text = count+1, text+len(path)
		return path == "" || len(path) > limits.MaxField || count > limits.MaxItems || text > limits.MaxItemText
	})
	e.Files, e.AllFiles = kept, e.AllFiles && len(kept) == count
}
