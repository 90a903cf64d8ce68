package intake_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
)

type visitor struct {
	*intake.Caller
	dropped bool
}

func enter(room *intake.Room, sent int) *visitor {
	v := &visitor{}
	v.Caller = room.Enter(func() { v.dropped = true })
	v.Hear()
	v.Charge(sent)
	return v
}

func deliver(v *visitor, verified bool) error {
	return intake.NewBodies().Read(v.Caller, strings.NewReader(""), 0, func([]byte) bool { return verified })
}

func TestBodiesUpToTheLimitArriveWhole(t *testing.T) {
	room, bodies := intake.NewRoom(limits.WebhookRoom), intake.NewBodies()
	for _, size := range []int{0, 1, 16 << 10, 16<<10 + 1, 1 << 20, limits.MaxBody, limits.MaxBody + 1} {
		body := bytes.Repeat([]byte("abcdefg"), size/7+1)[:size]
		for _, announced := range []int64{int64(size), -1} {
			caller, whole := enter(room, size), false
			err := bodies.Read(caller.Caller, bytes.NewReader(body), announced, func(got []byte) bool {
				whole = bytes.Equal(got, body)
				return true
			})
			caller.Leave()
			if fits := size <= limits.MaxBody; whole != fits || errors.Is(err, intake.ErrTooLarge) == fits {
				t.Errorf("%d bytes announced as %d: whole %v, error %v", size, announced, whole, err)
			}
		}
	}
}

func TestAFloodDisplacesOnlyTheOldestOfItsOwnKind(t *testing.T) {
	kinds := map[string]func(*intake.Room) *visitor{
		"small": func(room *intake.Room) *visitor { return enter(room, 100) },
		"large": func(room *intake.Room) *visitor { return enter(room, 1<<20) },
		"idle": func(room *intake.Room) *visitor {
			v := enter(room, 100)
			v.Rest(0)
			return v
		},
		"proven": func(room *intake.Room) *visitor {
			v := enter(room, 100)
			_ = deliver(v, true)
			v.Rest(0)
			return v
		},
	}
	for flooding, flood := range kinds {
		for kind, arrive := range kinds {
			room := intake.NewRoom(limits.WebhookRoom)
			first := arrive(room)
			for range 3000 {
				if flood(room).dropped {
					t.Fatalf("the newest %s caller was dropped", flooding)
				}
			}
			if first.dropped != (kind == flooding) {
				t.Errorf("an old %s caller in a flood of %s ones: dropped %v", kind, flooding, first.dropped)
			}
		}
	}
}

func TestAFloodLeavesANewCallerTimeToSendItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, began := intake.NewRoom(limits.WebhookRoom), time.Now()
		first := enter(room, 0)
		for range 1500 {
			enter(room, 0)
		}
		if took := time.Since(began); !first.dropped || took != limits.Grace {
			t.Errorf("dropped %v after %v", first.dropped, took)
		}
	})
}

func TestAFloodWaitsUntilTheCallerBeforeItIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, first := intake.NewRoom(limits.WebhookRoom), &visitor{}
		first.Caller = room.Enter(func() { first.dropped = true })
		var flood sync.WaitGroup
		flood.Go(func() {
			for range 3000 {
				enter(room, 0)
			}
		})
		time.Sleep(100 * limits.Grace)
		first.Hear()
		if err := deliver(first, true); err != nil {
			t.Errorf("a request that the replica was slow to read: %v", err)
		}
		flood.Wait()
	})
}

func TestOnlyAVerifiedRequestOutlastsAFlood(t *testing.T) {
	for _, verified := range []bool{true, false} {
		room := intake.NewRoom(limits.WebhookRoom)
		first := enter(room, 0)
		if err := deliver(first, verified); err != nil {
			t.Fatal(err)
		}
		for range 3000 {
			enter(room, 0)
		}
		if first.dropped == verified || errors.Is(deliver(first, true), intake.ErrDropped) == verified {
			t.Errorf("verified %v, dropped %v", verified, first.dropped)
		}
	}
}

func TestNewcomersWaitWhileVerifiedRequestsFillTheRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := intake.NewRoom(limits.ConnectionCost)
		first, entered := enter(room, 0), make(chan *visitor, 1)
		_ = deliver(first, true)
		go func() { entered <- enter(room, 0) }()
		if synctest.Wait(); len(entered) > 0 {
			t.Error("the newcomer did not wait")
		}
		first.Leave()
		if (<-entered).dropped {
			t.Error("the newcomer was dropped")
		}
	})
}

func TestLargeBodiesWaitForEachOtherAndSmallOnesDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, bodies := intake.NewRoom(limits.WebhookRoom), intake.NewBodies()
		begun, finish := make(chan int, 3), make(chan struct{})
		for _, size := range []int{limits.MaxBody, 1 << 20, 100} {
			go bodies.Read(enter(room, size).Caller, bytes.NewReader(make([]byte, size)), -1, func(body []byte) bool { //nolint:errcheck // begun shows the result.
				begun <- len(body)
				<-finish
				return false
			})
			synctest.Wait()
		}
		close(finish)
		if first, second, third := <-begun, <-begun, <-begun; first != limits.MaxBody || second != 100 || third != 1<<20 {
			t.Errorf("bodies began in the order %d, %d, %d", first, second, third)
		}
	})
}
