package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"guard/guard"
	"guard/release"
)

// The released types must act on the install that their promoted fields describe.
func TestTheReleasedTypesStillWork(t *testing.T) {
	var member Member
	member.Workstation = guard.Workstation{Home: t.TempDir(), SystemRoot: t.TempDir()}
	member.System = true
	err := errors.Join(
		os.MkdirAll(member.Dir(), 0o755),
		os.WriteFile(filepath.Join(member.Dir(), "fleet.json"), []byte(`{"url": "https://fleet.invalid"}`), 0o600),
		os.WriteFile(filepath.Join(member.Dir(), "channel.json"), []byte(`{"location": "/channel"}`), 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	if member.URL() != "https://fleet.invalid" || member.Location() != "/channel" || len(member.Findings()) != 1 {
		t.Errorf("got %q, %q and %v", member.URL(), member.Location(), member.Findings())
	}
	member.System = false
	_, err = member.Update(t.Context())
	if !errors.Is(err, release.ErrNoChannel) {
		t.Errorf("Update: %v", err)
	}
	_, err = member.Sync(t.Context(), false)
	if !errors.Is(err, ErrNotInstalled) {
		t.Errorf("Sync: %v", err)
	}
}
