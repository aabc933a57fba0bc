package server

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"guard/release/internal/channel"
)

func TestAChannelExpiresWithTheEarlierDocument(t *testing.T) {
	f := newFleet(t)
	f.publish(100)
	manifest := f.channel.Manifest().Expires
	expect := func(want time.Time) {
		t.Helper()
		if got := f.status().Channel.Expires; !got.Equal(want) {
			t.Errorf("got %s, want %s", got, want)
		}
		f.expect(200, "GET /metrics", adminToken, nil, fmt.Sprintf("expiry_timestamp_seconds %d\n", want.Unix()))
	}
	writeKeyList := func(expires time.Time) {
		content := fmt.Appendf(nil, `{"expires": %q}`, expires.Format(time.RFC3339Nano))
		f.check(os.WriteFile(filepath.Join(f.channel.Dir, channel.KeyListName), content, 0o600))
	}
	expect(manifest)
	writeKeyList(manifest.Add(day))
	expect(manifest)
	writeKeyList(manifest.Add(-day))
	expect(manifest.Add(-day))
}
