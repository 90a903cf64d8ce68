package server

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
)

const (
	// readAhead is net/http's buffer, which may hold the start of the next request.
	readAhead = 4 << 10
	// headerStep is how much net/http gets to parse between two counts.
	headerStep = 256
	// usualRequest holds most pushes whole, so that they take one read.
	usualRequest = 16 << 10

	tooManyHeaders = "HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\n\r\nthe request has too many headers\n"
	notHTTPS       = "HTTP/1.0 400 Bad Request\r\n\r\nClient sent an HTTP request to an HTTPS server.\n"
)

// listener gives each connection a place in a room.
type listener struct {
	net.Listener
	room *intake.Room
	// secure is nil for plain HTTP.
	secure *tls.Config
	log    *zap.Logger
}

func (l *listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	wire := &wire{Conn: raw, caller: l.room.Enter(func() { _ = raw.Close() })}
	if l.secure == nil {
		return &connection{Conn: wire, in: bufio.NewReaderSize(wire, usualRequest), wire: wire, log: l.log}, nil
	}
	// This offers no HTTP/2, whose streams would get around the limits per connection.
	secure := tls.Server(wire, l.secure)
	return &connection{Conn: secure, in: secure, handshake: secure.Handshake, wire: wire, log: l.log}, nil
}

// wire charges a caller for each byte that it sends, beneath any TLS.
type wire struct {
	net.Conn
	caller   *intake.Caller
	heard    sync.Once
	received int
}

func (w *wire) Read(p []byte) (int, error) {
	w.heard.Do(w.caller.Hear)
	n, err := w.Conn.Read(p)
	if n > 0 {
		w.received += n
		w.caller.Charge(n)
	}
	return n, err
}

// connection counts header lines, above any TLS, before net/http has built a map
// of them all: an entry costs twenty times the shortest line.
type connection struct {
	net.Conn
	// in is buffered, so that a step is no system call.
	in   io.Reader
	wire *wire
	log  *zap.Logger
	// handshake is nil once there is none to make.
	handshake func() error

	mu          sync.Mutex
	pastHeaders bool
	lines       int
	// tlsBuffers grow by doubling to hold the largest read, and never shrink.
	tlsBuffers int
	// linesAhead may belong to a next request that net/http has already buffered.
	linesAhead int
}

func (c *connection) Read(p []byte) (int, error) {
	before := c.wire.received
	if err := c.shakeHands(); err != nil {
		return 0, err
	}
	c.mu.Lock()
	inHeaders, lines := !c.pastHeaders, c.lines
	c.mu.Unlock()
	// net/http asks for more only if all that it has read so far was headers.
	if inHeaders && lines > limits.MaxHeaderCount+1 {
		c.refuse(c.Conn, tooManyHeaders)
		return 0, io.EOF
	}

	if inHeaders {
		p = p[:min(len(p), headerStep)]
	}
	n, err := c.in.Read(p)
	lines = bytes.Count(p[max(0, n-readAhead):n], []byte("\n"))
	c.mu.Lock()
	c.lines += lines
	grown := 0
	if c.Conn != c.wire {
		grown = max(0, 2*(c.wire.received-before)-c.tlsBuffers)
		c.tlsBuffers += grown
	}
	// A read of one byte is only net/http watching for a hang-up.
	if len(p) > 1 {
		c.linesAhead = lines
	}
	c.mu.Unlock()
	if grown > 0 {
		c.wire.caller.Charge(grown)
	}
	return n, err
}

// shakeHands does what net/http does for a connection that it knows to be TLS.
func (c *connection) shakeHands() error {
	handshake := c.handshake
	if handshake == nil {
		return nil
	}
	c.handshake = nil
	_ = c.SetWriteDeadline(time.Now().Add(limits.HeaderTimeout))
	err := handshake()
	if record, ok := errors.AsType[tls.RecordHeaderError](err); ok && record.Conn != nil {
		c.refuse(record.Conn, notHTTPS)
	}
	if err != nil {
		// At debug level, because every TCP health check is a failed handshake.
		c.log.Debug("TLS handshake error", zap.Stringer("remote", c.RemoteAddr()), zap.Error(err))
	}
	return err
}

func (c *connection) refuse(to net.Conn, reply string) {
	_ = to.SetWriteDeadline(time.Now().Add(limits.HeaderTimeout))
	_, _ = io.WriteString(to, reply)
	_ = to.Close()
}

// CloseWrite is how net/http ends a reply to a caller who is still sending. It would
// then sleep, and so keep the buffers of a caller whose room has gone to another.
// So the wait is made here, where a drop ends it, and the panic skips net/http's.
func (c *connection) CloseWrite() error {
	if secure, ok := c.Conn.(*tls.Conn); ok {
		_ = secure.CloseWrite()
	} else {
		_ = c.wire.Conn.(*net.TCPConn).CloseWrite()
	}
	select {
	case <-c.wire.caller.Gone():
	case <-time.After(limits.Linger):
	}
	panic(http.ErrAbortHandler)
}

func (c *connection) Close() error {
	defer c.wire.caller.Leave()
	return c.Conn.Close()
}

func (c *connection) expectHeaders(expect bool) (buffered int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pastHeaders, c.lines = !expect, 0
	return c.tlsBuffers + c.linesAhead*limits.HeaderCost
}

type connectionKey struct{}

func connectionContext(ctx context.Context, conn net.Conn) context.Context {
	c := conn.(*connection)
	return intake.WithCaller(context.WithValue(ctx, connectionKey{}, c), c.wire.caller)
}

func noteIdle(conn net.Conn, state http.ConnState) {
	if c := conn.(*connection); state == http.StateIdle {
		c.wire.caller.Rest(c.expectHeaders(true))
	}
}

// countHeaders makes the count exact, now that the headers have ended.
func countHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := r.Context().Value(connectionKey{}).(*connection)
		c.expectHeaders(false)
		count := len(r.Trailer)
		for _, values := range r.Header {
			count += len(values)
		}
		c.wire.caller.Charge(count * limits.HeaderCost)
		if count > limits.MaxHeaderCount {
			c.refuse(c.Conn, tooManyHeaders)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// costing charges for a reply that takes size bytes to make.
func costing(size int) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			intake.CallerOf(r.Context()).Charge(size)
			next.ServeHTTP(w, r)
		})
	}
}
