package intake

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/refnudge/refnudge/internal/limits"
)

// The errors of Bodies.Read, besides the reader's own.
var (
	ErrTooLarge = errors.New("the body is over 25 MiB")
	ErrDropped  = errors.New("the connection was closed to make room for newer ones")
)

// A chunk holds most pushes whole. Bodies are read in chunks so that they hold
// no more than their connection has been charged for.
type chunk [16 << 10]byte

// Bodies reads bodies, and bounds how many are verified and decoded at once,
// because that makes copies which no Room sees.
type Bodies struct {
	chunks sync.Pool
	// Small bodies have their own queue, so that they never wait for a large one.
	small, large *semaphore.Weighted
	garbage      atomic.Int64
}

// NewBodies returns a Bodies with nothing under way.
func NewBodies() *Bodies {
	return &Bodies{
		chunks: sync.Pool{New: func() any { return new(chunk) }},
		small:  semaphore.NewWeighted(limits.SmallBodiesAtOnce), large: semaphore.NewWeighted(limits.MaxBody),
	}
}

// Read passes the whole body to verify, which must not keep it. If verify accepts
// it, the caller is not dropped before its reply. announced is negative if unknown.
func (b *Bodies) Read(caller *Caller, body io.Reader, announced int64, verify func([]byte) bool) error {
	if announced > limits.MaxBody {
		return ErrTooLarge
	}
	parts, size, err := b.fill(body)
	defer func() {
		for _, part := range parts {
			b.chunks.Put((*chunk)(part[:cap(part)]))
		}
	}()
	if caller.present.Err() != nil {
		return ErrDropped
	}
	if err != nil {
		return err
	}

	queue := b.small
	if size > limits.SmallRequest {
		queue = b.large
	}
	if queue.Acquire(caller.present, int64(size)) != nil {
		return ErrDropped
	}
	defer queue.Release(int64(size))
	if !caller.keep() {
		return ErrDropped
	}
	accepted := verify(join(parts))
	b.collect(size)
	caller.Charge(-size)
	if !accepted {
		caller.distrust()
	}
	return nil
}

func (b *Bodies) fill(body io.Reader) (parts [][]byte, size int, err error) {
	for err == nil {
		part := b.chunks.Get().(*chunk)[:0]
		for err == nil && len(part) < cap(part) {
			var n int
			n, err = body.Read(part[len(part):cap(part)])
			part = part[:len(part)+n]
			if size += n; size > limits.MaxBody {
				err = ErrTooLarge
			}
		}
		parts = append(parts, part)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return parts, size, err
}

func join(parts [][]byte) []byte {
	if len(parts) == 1 {
		return parts[0]
	}
	return bytes.Join(parts, nil)
}

// collect frees the copies of large bodies before more are made. Left to itself,
// the collector would let them pile up to twice the peak.
func (b *Bodies) collect(size int) {
	if size > limits.SmallRequest && b.garbage.Add(int64(size)) >= limits.CollectAfter {
		b.garbage.Store(0)
		runtime.GC()
	}
}
