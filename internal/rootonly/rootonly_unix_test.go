//go:build unix

package rootonly

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestExposureOfMode(t *testing.T) {
	for _, test := range []struct {
		owner int
		mode  fs.FileMode
		want  Exposure
	}{
		{0, 0o755, Closed},
		{501, 0o555, Open},
		{0, fs.ModeDir | 0o775, Open},
		{0, fs.ModeDir | fs.ModeSticky | 0o777, Shared},
		{501, fs.ModeDir | fs.ModeSticky | 0o777, Open},
		{0, fs.ModeSymlink | 0o777, Closed},
	} {
		if got := exposureOfMode(test.owner, 0, test.mode); got != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

// disk is a real tree in which all that is named "users" is a user's, and all that is named "tmp" is shared.
func disk(t *testing.T) (top string, checker Checker) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	for _, dir := range []string{"bin", "linked", "users/roots", "tmp/roots", "home/bin"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(top, dir), 0o755))
	}
	for link, target := range map[string]string{
		"linked/claude": "../users/roots", "users/back": top + "/bin", "via": "users/back", "safe": top + "/bin",
		"loop": "loop", "deep": "tmp/roots",
	} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(top, link)))
	}
	if err != nil {
		t.Fatal(err)
	}
	exposure := func(path string) (Exposure, error) {
		_, err := os.Lstat(path)
		return map[string]Exposure{"users": Open, "tmp": Shared}[filepath.Base(path)], err
	}
	return top, Checker{UserHome: top + "/home", Exposure: exposure}
}

func TestCheckTakesEveryStep(t *testing.T) {
	top, checker := disk(t)
	for path, isSafe := range map[string]bool{
		"bin": true, "bin/not/yet": true, "safe/guard": true, "tmp/roots": true, "deep/new": true,
		"users": false, "users/roots": false, "linked/claude": false, "via": false, "home/bin": false,
		"tmp": false, "tmp/new": false, "deep/../new": false, "loop": false,
	} {
		if err := checker.Check(top + "/" + path); (err == nil) != isSafe {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestRootKeepsOnlyWhatNoUserControls(t *testing.T) {
	top, checker := disk(t)
	path := top + "/users/roots::.:" + top + "/linked:" + top + "/bin:" + top + "/bin"
	if got := checker.SearchPath(path, nil); got != top+"/bin" {
		t.Error(got)
	}
	for _, test := range []struct{ name, value, want string }{
		{"NODE_OPTIONS", "--require x", ""},
		{"SSL_CERT_DIR", top + "/home/certs:" + top + "/bin", top + "/bin"},
		{"https_proxy", "http://proxy:3128", "http://proxy:3128"},
	} {
		if got := checker.Value(test.name, test.value); got != test.want {
			t.Errorf("%s: got %q", test.name, got)
		}
	}
}
