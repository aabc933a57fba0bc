package server

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strconv"
	"time"

	"guard/release/fleet/internal/api"
)

// transferTime is for a binary, a backup or a large status, which a slow line can't take within the usual limit.
const transferTime = 30 * time.Minute

func (s *server) status(w http.ResponseWriter, _ *http.Request) error {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	return sendJSON(w, http.StatusOK, s.Registry.Machines.Status())
}

func (s *server) backup(w http.ResponseWriter, _ *http.Request) error {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	checksum := sha256.New()
	return s.Registry.Store.Backup(checksum, func(content io.Reader, size int64) {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
		w.Header().Set(api.ChecksumHeader, hex.EncodeToString(checksum.Sum(nil)))
		_, _ = io.Copy(w, content) // The caller finds a body that broke off short of its length.
	})
}
