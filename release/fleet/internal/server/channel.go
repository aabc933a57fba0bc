package server

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"guard/release/internal/channel"
)

// Channel is a channel's folder. With a Token it is private.
type Channel struct {
	Dir, Token string

	manifest document[channel.Manifest]
	keyList  document[channel.Header]
}

// Manifest returns the folder's manifest, or nil. It is not verified:
// it only says who is outdated, and workstations verify their own.
func (c *Channel) Manifest() *channel.Manifest {
	return c.manifest.current(c.Dir, channel.ManifestName)
}

// KeyListExpiry returns when the folder's key list expires, or zero if there is none to read.
func (c *Channel) KeyListExpiry() time.Time {
	if header := c.keyList.current(c.Dir, channel.KeyListName); header != nil {
		return header.Expires
	}
	return time.Time{}
}

// document is a file of JSON that every report asks about, so it is parsed only when it has changed.
type document[T any] struct {
	mutex  sync.Mutex
	read   os.FileInfo
	parsed *T
}

// current returns nil without the file. While that is half copied, it returns the last whole one.
func (d *document[T]) current(dir, name string) *T {
	if dir == "" {
		return nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	file := filepath.Join(dir, name)
	info, err := os.Stat(file)
	if err != nil {
		return nil
	}
	if d.read == nil || !os.SameFile(info, d.read) || !info.ModTime().Equal(d.read.ModTime()) ||
		info.Size() != d.read.Size() {
		var parsed T
		if content, err := os.ReadFile(file); err == nil && json.Unmarshal(content, &parsed) == nil {
			d.read, d.parsed = info, &parsed
		}
	}
	return d.parsed
}

func (s *server) channelFile(w http.ResponseWriter, request *http.Request) error {
	if s.Channel.Dir == "" {
		return refuse(http.StatusNotFound, "this server has no channel; start it with --channel DIR")
	}
	if s.Channel.Token != "" {
		err := s.checkToken(request, bearer(request), s.Channel.Token, "channel", "GUARD_CHANNEL_TOKEN")
		if err != nil {
			return err
		}
	}
	missing, name := refuse(http.StatusNotFound, "the channel has no such file"), request.PathValue("name")
	// Keys or the server's own data may have been put in the same folder by mistake.
	if !isPublished(name) {
		return missing
	}
	file, err := os.OpenInRoot(s.Channel.Dir, name)
	if err != nil {
		return missing
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return missing
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, request, name, time.Time{}, file)
	return nil
}

func isPublished(name string) bool {
	prefixes := []string{
		channel.ManifestName, channel.KeyListName, "install.", "root.pub", "policy-", "guard_", "guard-",
	}
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return !strings.ContainsAny(name, `/\`)
		}
	}
	return false
}
