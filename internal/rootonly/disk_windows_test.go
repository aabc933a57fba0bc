package rootonly

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAUsersFolderIsSetAside(t *testing.T) {
	if IsRoot() {
		t.Skip("what an administrator creates is not planted")
	}
	dir := filepath.Join(t.TempDir(), "guard")
	policy := filepath.Join(dir, "team.toml")
	err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(policy, nil, 0o644))
	if err != nil {
		t.Fatal(err)
	}
	if !Planted(policy) {
		t.Error("a user's policy is trusted")
	}
	// A user can't make a folder that is the administrators', so the claim itself must fail.
	err = Claim(dir, func(string) bool { return false })
	aside, _ := filepath.Glob(dir + `.untrusted-*\team.toml`)
	if err == nil || len(aside) != 1 {
		t.Error(err, aside)
	}
}
