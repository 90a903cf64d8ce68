package history

import (
	"slices"
	"sync"
	"time"

	"github.com/refnudge/refnudge/internal/limits"
)

// Rejection is the last of the refused requests with one hook, sender and code. It holds
// nothing that the caller wrote.
type Rejection struct {
	Received time.Time `json:"received"`
	Remote   string    `json:"remote"`
	Hook     string    `json:"hook,omitempty"`
	Sender   string    `json:"sender"`
	Status   int       `json:"status"`
	Code     string    `json:"code"`
	Message  string    `json:"message"`
	Count    int       `json:"count"`
}

// Rejections are grouped, so that no amount of one kind pushes out another.
type Rejections struct {
	mu sync.Mutex
	// groups have the newest first.
	groups []Rejection
}

// Add remembers a refused request.
func (r *Rejections) Add(added Rejection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	added.Count = 1
	if i := slices.IndexFunc(r.groups, func(group Rejection) bool {
		return group.Hook == added.Hook && group.Sender == added.Sender && group.Code == added.Code
	}); i >= 0 {
		added.Count += r.groups[i].Count
		r.groups = slices.Delete(r.groups, i, i+1)
	}
	r.groups = slices.Insert(r.groups[:min(len(r.groups), limits.RecentNoise-1)], 0, added)
}

// Recent returns the groups, newest first.
func (r *Rejections) Recent() []Rejection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]Rejection{}, r.groups...)
}
