package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/client-go/rest"
)

// ErrSilent says that a stream was given up on.
var ErrSilent = errors.New("the API server sent nothing")

// Stream makes one attempt at a request. The reply may take any time, as long as
// it is never silent for longer than patience.
func Stream(ctx context.Context, request *rest.Request, patience time.Duration) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	s := &stream{patience: patience, cancel: cancel, cause: func() error { return context.Cause(ctx) }}
	s.alarm = time.AfterFunc(patience, func() { cancel(fmt.Errorf("%w for %s", ErrSilent, patience)) })
	defer s.alarm.Stop()

	var err error
	if s.body, err = request.MaxRetries(0).Stream(ctx); err != nil {
		defer cancel(nil)
		if ctx.Err() != nil {
			return nil, s.cause()
		}
		return nil, err
	}
	return s, nil
}

type stream struct {
	body     io.ReadCloser
	patience time.Duration
	alarm    *time.Timer
	cancel   context.CancelCauseFunc
	cause    func() error
}

// Read times only its own wait, so that a slow reader is not taken for a silent server.
func (s *stream) Read(into []byte) (int, error) {
	s.alarm.Reset(s.patience)
	defer s.alarm.Stop()
	n, err := s.body.Read(into)
	if err != nil && errors.Is(s.cause(), ErrSilent) {
		err = s.cause()
	}
	return n, err
}

func (s *stream) Close() error {
	defer s.cancel(nil)
	return s.body.Close()
}
