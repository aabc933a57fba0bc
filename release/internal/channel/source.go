package channel

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"guard/release/internal/transport"
)

const (
	maxDocument = 1 << 20
	// MaxFile is far above the size of any binary of guard's.
	MaxFile = 256 << 20
	// slowestRate, in bytes a second, bounds a download that trickles and so never quite stalls.
	slowestRate = 16 << 10
)

// Source is a channel's address or folder.
type Source struct {
	Location, Token string
	// Patience is how long a server may send nothing; the default is 15 s.
	Patience time.Duration
	// Progress hears how much of a file has arrived. The last call has done equal to total, even after a failure.
	Progress func(done, total int64)
}

// Document reads a document with its signature. Neither is verified yet.
func (s Source) Document(ctx context.Context, name string) (signed Signed, err error) {
	s.Progress = nil
	if signed.Content, err = s.read(ctx, name, maxDocument); err == nil {
		signed.Signature, err = s.read(ctx, name+SignatureSuffix, 4096)
	}
	return signed, err
}

// File reads a file, and returns it only if it is exactly the one that the manifest describes.
func (s Source) File(ctx context.Context, file File) ([]byte, error) {
	if file.Name != filepath.Base(file.Name) || strings.ContainsAny(file.Name, `\?#%`) || file.Size > MaxFile {
		return nil, fmt.Errorf("the manifest's entry for %q is not usable", file.Name)
	}
	if s.Progress != nil {
		defer s.Progress(file.Size, file.Size)
	}
	content, err := s.read(ctx, file.Name, file.Size)
	switch {
	case err != nil:
		return nil, err
	case int64(len(content)) < file.Size:
		return nil, fmt.Errorf("%s: it is cut off or was changed: %d of %d bytes arrived", file.Name, len(content), file.Size)
	case Hash(content) != file.SHA256:
		return nil, fmt.Errorf("%s: its SHA-256 hash is not the one in the signed manifest: the file was changed", file.Name)
	}
	return content, nil
}

func (s Source) read(ctx context.Context, name string, limit int64) ([]byte, error) {
	patience := cmp.Or(s.Patience, 15*time.Second)
	ctx, stall := context.WithCancelCause(ctx)
	defer stall(nil)
	idle := time.AfterFunc(patience, func() { stall(fmt.Errorf("the download stalled: nothing arrived for %v", patience)) })
	defer idle.Stop()
	expected := limit
	if limit == maxDocument {
		expected = 0
	}
	ctx, cancel := context.WithTimeoutCause(ctx, 2*patience+time.Duration(expected/slowestRate)*time.Second, errors.New("the download stalled: it is too slow to finish"))
	defer cancel()
	var content bytes.Buffer
	body, err := s.open(ctx, name)
	if err == nil {
		defer func() { _ = body.Close() }()
		_, err = io.Copy(writerFunc(func(chunk []byte) (int, error) {
			if idle.Reset(patience); s.Progress != nil {
				s.Progress(int64(content.Len()+len(chunk)), limit)
			}
			return content.Write(chunk)
		}), io.LimitReader(body, limit+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the download was cut off after %d bytes", content.Len())
	case err != nil:
	case bytes.HasPrefix(bytes.TrimSpace(content.Bytes()), []byte("<")):
		err = errors.New("the server sent a web page, probably a login page; check the address, or set GUARD_CHANNEL_TOKEN")
	case int64(content.Len()) > limit:
		err = fmt.Errorf("it is too large: it goes on past %d bytes, so it was changed or is endless", limit)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return content.Bytes(), nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(chunk []byte) (int, error) { return f(chunk) }

// ErrMissing is a file that the channel does not have.
var ErrMissing = errors.New("it is missing from the channel")

func (s Source) open(ctx context.Context, name string) (io.ReadCloser, error) {
	if !transport.IsURL(s.Location) {
		name = filepath.Join(s.Location, name)
		if info, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%w (not found in %s)", ErrMissing, s.Location)
		}
		return os.Open(name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(s.Location, "/")+"/"+name, nil)
	if err != nil {
		return nil, err
	}
	// A cache must not pair a new document with an old signature.
	request.Header.Set("Cache-Control", "no-cache")
	response, err := transport.Do(request, s.Token)
	if err != nil {
		return nil, fmt.Errorf("the channel can't be reached: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	_ = response.Body.Close()
	switch response.StatusCode {
	case http.StatusNotFound:
		return nil, fmt.Errorf("%w (404 Not Found); check the address", ErrMissing)
	case http.StatusBadRequest:
		return nil, fmt.Errorf("the server answered %s; if it has moved to HTTPS, run its install script again", response.Status)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("the server answered %s; set GUARD_CHANNEL_TOKEN to a valid token", response.Status)
	}
	return nil, fmt.Errorf("the server answered %s", response.Status)
}
