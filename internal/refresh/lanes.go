package refresh

import (
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/refnudge/refnudge/internal/argocd"
)

// laneName is a class of writes. Each has its own queue and its own share of the
// connections, and they take turns at the pace. So neither a push that matches
// thousands of objects nor writes that hang can hold up the next small push.
type laneName int

const (
	urgentLane laneName = iota
	feedLane
	// bulkLane has the sets of a large delivery, and what the journal could not take.
	bulkLane
	// repeatLane has the later requests of a set's sequence.
	repeatLane
	retryLane
	laneCount
)

const (
	// firstTimeout frees the place of a write that hangs, as behind a dead admission webhook.
	firstTimeout = 2 * time.Second
	// retryTimeout then gives it time, among the others that failed.
	retryTimeout = 15 * time.Second
)

type lane struct {
	keys    workqueue.TypedInterface[argocd.Key]
	slots   chan struct{}
	timeout time.Duration
}

func newLanes() (lanes [laneCount]*lane) {
	for name := range lanes {
		// Sixteen at a time keep up the default pace at 80 ms a write.
		lanes[name] = &lane{workqueue.NewTyped[argocd.Key](), make(chan struct{}, 16), firstTimeout}
	}
	lanes[urgentLane].keys = workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[argocd.Key]{Queue: &newestFirst{}})
	lanes[urgentLane].slots = make(chan struct{}, 96)
	lanes[retryLane].timeout = retryTimeout
	return lanes
}

// newestFirst is a workqueue.Queue. Urgent writes pile up only behind ones that hang,
// and a new one is then the likeliest to be healthy.
type newestFirst []argocd.Key

func (q *newestFirst) Len() int            { return len(*q) }
func (q *newestFirst) Touch(argocd.Key)    {}
func (q *newestFirst) Push(key argocd.Key) { *q = append(*q, key) }

func (q *newestFirst) Pop() argocd.Key {
	last := len(*q) - 1
	key := (*q)[last]
	*q = (*q)[:last]
	return key
}
