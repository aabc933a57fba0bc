package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

// readDist returns the version and the binaries, by platform, in goreleaser's dist folder.
func readDist(dir string) (version string, binaries map[string][]byte, err error) {
	var metadata struct{ Version string }
	var artifacts []struct{ Type, Path, Goos, Goarch string }
	for name, into := range map[string]any{"metadata.json": &metadata, "artifacts.json": &artifacts} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal(content, into)
		}
		if err != nil {
			return "", nil, fmt.Errorf("%s is not a dist folder of goreleaser's (%s: %w); build one first",
				dir, name, err)
		}
	}
	if !semver.IsValid("v" + metadata.Version) {
		return "", nil, fmt.Errorf("the version in %s, %q, is not of the form 1.2.3; "+
			"tag the commit, or set GUARD_VERSION for a snapshot", dir, metadata.Version)
	}
	binaries = map[string][]byte{}
	for _, artifact := range artifacts {
		if artifact.Type != "Binary" {
			continue
		}
		// The dist folder may have been moved since the build, so only the end of the recorded path counts.
		recorded := filepath.ToSlash(artifact.Path)
		file := filepath.Join(dir, path.Base(path.Dir(recorded)), path.Base(recorded))
		_, err := os.Stat(file)
		if err != nil {
			file = filepath.Join(dir, path.Base(recorded))
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return "", nil, err
		}
		if !builtFor(content, artifact.Goos, artifact.Goarch) {
			return "", nil, fmt.Errorf("%s is another platform's binary, and not for %s/%s; build again",
				file, artifact.Goos, artifact.Goarch)
		}
		binaries[artifact.Goos+"/"+artifact.Goarch] = content
	}
	if len(binaries) == 0 {
		return "", nil, fmt.Errorf("%s lists no binary; build again", filepath.Join(dir, "artifacts.json"))
	}
	return metadata.Version, binaries, nil
}

// builtFor reads the settings that the Go linker records as text, and accepts a file without them.
func builtFor(binary []byte, goos, goarch string) bool {
	has := func(setting, want string) bool {
		key := "\nbuild\t" + setting + "="
		return !bytes.Contains(binary, []byte(key)) || bytes.Contains(binary, []byte(key+want+"\n"))
	}
	return has("GOOS", goos) && has("GOARCH", goarch)
}

func binaryFileName(version, platform string) (base, extension string) {
	if strings.HasPrefix(platform, "windows/") {
		extension = ".exe"
	}
	return "guard_" + strings.ReplaceAll(version, "+", "-") + "_" + strings.ReplaceAll(platform, "/", "_"), extension
}
