package server

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"guard/release/internal/channel"
)

// KeyListExpiry returns when the folder's key list expires, or zero if there is none to read.
func (c *Channel) KeyListExpiry() time.Time {
	if c.Dir == "" {
		return time.Time{}
	}
	content, err := os.ReadFile(filepath.Join(c.Dir, channel.KeyListName))
	if err != nil {
		return time.Time{}
	}
	var header channel.Header
	_ = json.Unmarshal(content, &header) // A list that is half copied is read again soon.
	return header.Expires
}

func (s *server) testWebhook(w http.ResponseWriter, request *http.Request) error {
	if s.Webhook == nil {
		return refuse(http.StatusConflict, "this server has no webhook; start it with GUARD_WEBHOOK_URL set")
	}
	err := s.Webhook.Test(request.Context())
	if err != nil {
		// A proxy may replace the body of a 502 with its own.
		return refuse(http.StatusFailedDependency, "the test message was not delivered: %v", err)
	}
	return sendJSON(w, http.StatusOK, struct{}{})
}
