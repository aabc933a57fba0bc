//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// onHost runs a script outside any workstation, with goreleaser on PATH. It is for building only.
func onHost(dir, script string, env ...string) (string, error) {
	command := exec.Command("bash", "-euo", "pipefail", "-c", script)
	command.Dir = dir
	command.Env = append(append(os.Environ(),
		"PATH="+filepath.Join(os.Getenv("GUARD_TOOLS"), "release", "bin")+":"+os.Getenv("PATH"),
		"GUARD_CHANNEL=", "GUARD_ROOT_KEY=", "GUARD_KEY_PASSWORD=", "GIT_CONFIG_GLOBAL=/dev/null"), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s\n%w:\n%s", script, err, output)
	}
	return string(output), err
}

// sourceRepository holds the checkout as it is now, tagged v1.0.0, with goreleaser's targets narrowed to this machine.
var sourceRepository = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(os.Getenv("GUARD_BUILD"), "source")
	_, err := onHost("../..", `git init -q "$SOURCE"
		git ls-files -zco --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$SOURCE"
		cd "$SOURCE"
		sed -i "s/goos: .*/goos: [linux]/; s/goarch: .*/goarch: [$(go env GOHOSTARCH)]/; /^scoops:/,/^$/d" .goreleaser.yaml
		git add . && git -c user.name=dev -c user.email=dev@example.invalid commit -qm source && git tag v1.0.0`, "SOURCE="+dir)
	return dir, err
})

var dists = map[string]func() (string, error){"1.0.0": buildOnce("1.0.0"), "1.1.0": buildOnce("1.1.0")}

func buildOnce(version string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		source, err := sourceRepository()
		if err != nil {
			return "", err
		}
		dir := filepath.Join(os.Getenv("GUARD_BUILD"), "dist-"+version)
		_, err = onHost(source, `{ cat .goreleaser.yaml; echo "dist: $DIST"; } >"$DIST.yaml"
			goreleaser build --config "$DIST.yaml" --snapshot --single-target --skip before`, "GUARD_VERSION="+version, "DIST="+dir)
		return dir, err
	})
}

// dist returns goreleaser's dist folder, under GUARD_BUILD, for version 1.0.0 or 1.1.0.
func dist(t *testing.T, version string) string {
	t.Helper()
	dir, err := dists[version]()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
