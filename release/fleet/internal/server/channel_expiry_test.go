package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/internal/files"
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

func TestTheStatusAndThePageSayWhenARenewalIsDue(t *testing.T) {
	f := newFleet(t)
	f.publish(100)
	for _, row := range []struct {
		manifest, keyList time.Duration
		want              string
	}{
		{15 * day, 31 * day, ""},
		{13 * day, 31 * day, "guard release publish"},
		{-day, 31 * day, "guard release publish"},
		{90 * day, 29 * day, "guard release rotate"},
	} {
		for name, left := range map[string]time.Duration{channel.ManifestName: row.manifest, channel.KeyListName: row.keyList} {
			content := fmt.Appendf(nil, `{"expires": %q}`, f.status().Time.Add(left).Format(time.RFC3339))
			f.check(files.Write(filepath.Join(f.channel.Dir, name), content, 0o600))
		}
		renewal := f.status().Channel.Renewal
		if (renewal == "") != (row.want == "") || !strings.Contains(renewal, row.want) {
			t.Errorf("%+v: got %q", row, renewal)
		}
		if page := f.visit().sees(200, "GET /", nil); strings.Contains(page, "last day") != (row.want != "") || !strings.Contains(page, row.want) {
			t.Errorf("%+v: the page is %s", row, page)
		}
	}
}
