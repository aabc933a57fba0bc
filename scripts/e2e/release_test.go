//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

const teamPolicy = `[[deny]]
id = "no-friday"
command = "make friday"
reason = "Nothing ships on a Friday."
stops = ["make friday"]
`

// newPublisher returns a workstation with the folder ~/channel, and the address on loopback that serves it.
func newPublisher(t *testing.T) (*workstation, string) {
	publisher := newWorkstation(t)
	publisher.prelude += "cd; "
	home := filepath.Join(publisher.state, "home")
	if err := os.WriteFile(filepath.Join(home, "team.toml"), []byte(teamPolicy), 0o644); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(home, "channel"))))
	t.Cleanup(server.Close)
	return publisher, server.URL
}

func newColleague(t *testing.T) *workstation {
	colleague := bareWorkstation(t, "claude-code")
	colleague.options = append(colleague.options, "--join-network")
	return colleague
}

func TestAPublishedRuleReachesClaudeCode(t *testing.T) {
	t.Parallel()
	publisher, url := newPublisher(t)
	const publish = "guard release publish --keys keys --to channel "
	publisher.expect(0, "guard release keygen --no-password keys; "+publish+"--url "+url+" --dist "+dist(t, "1.0.0"), "curl -fsSL "+url+"/install.sh | sh")
	colleague := newColleague(t)
	colleague.expect(0, "curl -fsSL "+url+"/install.sh | sh; guard --version", "Joined the channel", "guard version 1.0.0")
	colleague.expectRuns("claude-code", "make friday", true)

	publisher.must(publish + "--policy team.toml --dist " + dist(t, "1.1.0"))
	colleague.expect(0, "guard update; guard --version; guard doctor", "from 1.0.0 to 1.1.0", "Updated the team's policy", "guard version 1.1.0")
	colleague.expectRuns("claude-code", "make friday", false)
	colleague.expectRuns("claude-code", "make monday", true)

	publisher.expect(0, `minisign -V -p keys/root.pub -m channel/keys.json; minisign -V -p keys/signing.pub -m channel/manifest.json`,
		"Trusted comment: guard keys.json", "Trusted comment: guard manifest.json")
}
