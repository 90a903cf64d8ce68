package dispatch

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// The refusals of a delivery.
var (
	ErrOverloaded    = errors.New("too many deliveries for this repository are waiting")
	ErrTooManyCopies = errors.New("the same delivery is waiting already, and so are too many copies")
)

// lines start one delivery of a repository at a time, so that a flood for one
// repository waits behind itself and not in front of the others.
type lines struct {
	mu sync.Mutex
	// waiting has an entry, perhaps empty, while a repository's delivery has its turn.
	waiting map[repo.ID][]*place
	// copies counts those that await another's receipt.
	copies atomic.Int64
}

// place is a delivery's in a line. Copies that come before its turn share it: anyone
// who has captured a delivery can send it a thousand times.
type place struct {
	delivery   *delivery.Delivery
	turn, done chan struct{}
	receipt    Receipt
}

// join returns the delivery's own place, or that of a copy.
func (l *lines) join(d *delivery.Delivery) (*place, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := d.Event.Repos[0]
	line, busy := l.waiting[id]
	if i := slices.IndexFunc(line, func(p *place) bool { return alike(p.delivery.Event, d.Event) }); i >= 0 {
		return line[i], nil
	}
	if len(line) >= limits.WaitingPerRepository {
		return nil, ErrOverloaded
	}

	own := &place{delivery: d, turn: make(chan struct{}), done: make(chan struct{})}
	if busy {
		line = append(line, own)
	} else {
		close(own.turn)
	}
	if l.waiting == nil {
		l.waiting = map[repo.ID][]*place{}
	}
	l.waiting[id] = line
	return own, nil
}

// share gives a copy the receipt of the delivery whose place it is.
func (l *lines) share(p *place) (Receipt, error) {
	defer l.copies.Add(-1)
	if l.copies.Add(1) > limits.WaitingCopies {
		return Receipt{}, ErrTooManyCopies
	}
	<-p.done
	return p.receipt, nil
}

// leave passes the turn on, the later the more objects the delivery concerned. That
// bounds the processor time and the memory that one repository can take.
func (l *lines) leave(d *delivery.Delivery) {
	next := func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		id := d.Event.Repos[0]
		if line := l.waiting[id]; len(line) > 0 {
			close(line[0].turn)
			l.waiting[id] = slices.Delete(line, 0, 1)
		} else {
			delete(l.waiting, id)
		}
	}
	if len(d.Targets) > limits.WrittenAtOnce {
		time.AfterFunc(time.Duration(len(d.Targets))*time.Second/limits.TargetsPerSecond, next)
	} else {
		next()
	}
}

// alike leaves out the sender's id, which no signature covers.
func alike(a, b event.Event) bool {
	a.ID, a.Route.Delivery, a.Route.SenderID = b.ID, b.Route.Delivery, b.Route.SenderID
	return reflect.DeepEqual(a, b)
}
