package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// cutOffError is an answer that began well, and did not arrive whole.
type cutOffError struct{ cause error }

func (e cutOffError) Error() string {
	return fmt.Sprintf("the server's answer was cut off (%v), so none of it was used; try again", e.cause)
}

func (e cutOffError) Unwrap() error { return e.cause }

// download hands a large answer to read as it arrives. It may take any time, as long as no pause exceeds timeout.
func (e endpoint) download(
	ctx context.Context, path string, timeout time.Duration, read func(http.Header, io.Reader) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("it did not answer within %v", timeout)) })
	defer timer.Stop()
	response, err := e.open(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	return read(response.Header, watchedBody{response.Body, timer, timeout})
}

// watchedBody restarts a timer at each read, and marks its errors as those of the connection.
type watchedBody struct {
	body    io.Reader
	timer   *time.Timer
	timeout time.Duration
}

func (w watchedBody) Read(buffer []byte) (int, error) {
	w.timer.Reset(w.timeout)
	n, err := w.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, cutOffError{err}
	}
	return n, err
}
