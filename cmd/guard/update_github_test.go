//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func withChannelToken(token string, command *exec.Cmd) *exec.Cmd {
	command.Env = append([]string{"GUARD_CHANNEL_TOKEN=" + token}, command.Env...)
	return command
}

func (g *gitHub) join(m colleague, options ...string) *exec.Cmd {
	return m.guard(append([]string{"install", "--channel", g.location, "--root-key", g.path("keys/root.pub")}, options...)...)
}

func (g *gitHub) colleague() colleague {
	m := newColleague(g.T)
	m.outcome(withChannelToken(gitHubToken, g.join(m)), 0, "Joined the channel")
	m.expect(0, "update", "to 1.0.0")
	return m
}

// addScript puts a program on the sandbox's PATH. A shell writes it, so that no child of the test holds it open.
func (s sandbox) addScript(name, script string) {
	s.outcome(exec.Command("sh", "-c", `printf %s "$1" >"$0" && chmod 755 "$0"`, s.path("../tools/"+name), script), 0)
}

func (s sandbox) addTools(names string) {
	for _, name := range strings.Fields(names) {
		path, err := exec.LookPath(name)
		if err != nil {
			s.Skip(err)
		}
		_ = os.Symlink(path, s.path("../tools/"+name)) // It may be there already.
	}
}

func TestAGitHubChannelFollowsRedirectsWithoutTheToken(t *testing.T) {
	t.Parallel()
	g := newGitHub(newPublisher(t, ""))
	m := g.colleague()
	m.has("1.0.0", "friday")
	m.expect(0, "init --reminder", "gh release download --repo 127.0.0.1")
	for day, storage := range map[string]string{"saturday": g.api, "sunday": ""} {
		g.storage.Store(storage)
		g.publish(g.policy(day))
		m.expect(0, "update", "Updated the team's policy")
		m.has("1.0.0", day)
	}
	// A renamed repository redirects within the API.
	g.answerAll("/repos/acme/guard", func(w http.ResponseWriter, r *http.Request) {
		moved := strings.Replace(r.URL.String(), "/repos/acme/guard", "/repositories/7", 1)
		http.Redirect(w, r, moved, http.StatusMovedPermanently)
	})
	m.expect(0, "update", "up to date")
}

func TestAGitHubChannelNamesTheCause(t *testing.T) {
	t.Parallel()
	g := newGitHub(newPublisher(t, ""))
	m := newColleague(t)
	m.outcome(g.join(m), 1, "404", "a private repository needs a token")
	m.outcome(withChannelToken("strangers", g.join(m)), 1, "404", "the token has no access to this repository")
	m.outcome(withChannelToken("revoked", g.join(m)), 1, "401", "expired or revoked")
	m.outcome(m.guard("install", "--gh-login"), 1, "--gh-login goes with")
	m = g.colleague()
	answer := func(code int, link, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", link)
			w.WriteHeader(code)
			fmt.Fprint(w, body)
		}
	}
	g.storage.Store(g.api)
	for _, test := range []struct {
		path, cause string
		handler     http.HandlerFunc
	}{
		{"/releases", "lacks read access", answer(403, "", `{"message": "Resource not accessible"}`)},
		{"/releases", "502 Bad Gateway", answer(502, "", "")},
		{"/releases", "no published release", answer(200, "", "[]")},
		{"/releases", "not GitHub's list", answer(200, "", "{}")},
		{"/releases", "login page", answer(200, "", "<html>")},
		{"/releases", "goes on past 30 pages", answer(200, `<?page=2>; rel="next"`, "[]")},
		{"/releases", "too large", answer(200, "", strings.Repeat("[", 17<<20))},
		{"/10/assets", "channel-10 has no such asset", answer(200, "", "[]")},
		{"/releases/assets/", "a publish may be under way", answer(404, "", "")},
		{"/storage/", "file storage answered 403", answer(403, "", "")},
		{"/storage/", "too large", answer(200, "", strings.Repeat("x", 2<<20))},
	} {
		g.answerAll(test.path, test.handler)
		m.refuses(test.cause)
	}
}

func TestARateLimitPostponesUpdatesQuietly(t *testing.T) {
	t.Parallel()
	g := newGitHub(newPublisher(t, ""))
	m := g.colleague()
	const skewedDate, halfAnHourLater = "Sun, 09 Sep 2001 01:46:40 GMT", "1000001800"
	for _, test := range []struct {
		code    int
		headers map[string]string
		wait    time.Duration
	}{
		{403, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": halfAnHourLater, "Date": skewedDate}, 30 * time.Minute},
		{429, map[string]string{"Retry-After": "600"}, 10 * time.Minute},
		{403, map[string]string{"Retry-After": "99999999"}, 6 * time.Hour},
		{403, nil, time.Minute},
	} {
		m.editJSON(channelState, "not_before", time.Now().Add(-time.Second))
		g.answerAll("/", func(w http.ResponseWriter, _ *http.Request) {
			for name, value := range test.headers {
				w.Header().Set(name, value)
			}
			http.Error(w, `{"message": "You have exceeded a secondary rate limit."}`, test.code)
		})
		g.requests.Store(0)
		start := time.Now().Truncate(time.Second)
		m.expect(1, "update", "updates wait until")
		limitedAt := gjson.Get(m.read(channelState), "not_before").Time().Add(-test.wait)
		if limitedAt.Before(start) || limitedAt.After(time.Now()) {
			t.Errorf("%v: the wait is not %v:\n%s", test.headers, test.wait, m.read(channelState))
		}
		m.expect(1, "update --check", "rate limit")
		output, _ := m.installed("sync").CombinedOutput()
		text := string(output)
		if !strings.Contains(text, "updates wait until") || strings.Contains(text, "failed") || strings.Contains(text, "not arriving") {
			t.Errorf("sync raises an alarm:\n%s", text)
		}
		if g.requests.Load() != 1 {
			t.Errorf("%v: %d requests", test.headers, g.requests.Load())
		}
	}
	m.editJSON(channelState, "status.checked", time.Now().Add(-100*time.Hour))
	m.expect(0, "doctor", "updates are not arriving", "rate limit")

	joining := newColleague(t)
	joining.outcome(withChannelToken(gitHubToken, g.join(joining)), 1, "rate limit")
	g.override.Store(nil)
	joining.expect(1, "update", "still not joined", "rate limit")

	m.editJSON(channelState, "not_before", time.Now().Add(-time.Second))
	m.expect(0, "update", "up to date")
}

func TestGHLoginIsAskedAtEachUseAndNeverStored(t *testing.T) {
	t.Parallel()
	g, m := newGitHub(newPublisher(t, "")), newColleague(t)
	m.outcome(g.join(m, "--gh-login"), 1, "gh is not on PATH")
	host := strings.TrimPrefix(g.api, "http://")
	m.addScript("gh", "#!/bin/sh\n[ \"$*\" = 'auth token --hostname "+host+"' ] && echo "+gitHubToken)
	m.expect(0, "update", "to 1.0.0") // The pending join has kept the choice.
	m.remove(installedGuard)          // Install would not replace a release of these tests, which is a script.
	m.outcome(g.join(m), 0, "Joined")
	m.expect(0, "update")
	_ = filepath.WalkDir(m.home, func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		if !strings.HasSuffix(filepath.Dir(path), "bin") && strings.Contains(string(content), gitHubToken) {
			t.Errorf("%s holds the token", path)
		}
		return nil
	})
	unasked := newColleague(t)
	unasked.addScript("gh", "#!/bin/sh\necho "+gitHubToken)
	unasked.outcome(g.join(unasked), 1, "needs a token")

	m.addScript("gh", "#!/bin/sh\necho strangers")
	m.refuses("no access", "gh auth login")
	m.addScript("gh", "#!/bin/sh\nexit 1")
	m.refuses("gh has no login")
	m.remove(installedGuard)
	m.outcome(withChannelToken(gitHubToken, g.join(m)), 0, "Joined")
	m.expect(0, "update")
}

func TestRootRunsNoGHThatAUserCanChange(t *testing.T) {
	t.Parallel()
	g, m := newGitHub(newPublisher(t, "")), newColleague(t)
	m.addScript("gh", "#!/bin/sh\necho ran >"+m.path("ran")+"; echo "+gitHubToken)
	m.outcome(exec.Command("chmod", "777", m.path("../tools/gh")), 0)
	m.outcome(g.join(m, "--gh-login", "--system"), 1, "no gh that only root can change")
	if os.Geteuid() == 0 {
		m.outcome(g.join(m, "--gh-login"), 1, "root does not run this gh")
	}
	if m.read("ran") != "" {
		t.Error("gh ran")
	}
}

func TestThePrintedLineJoinsAGitHubChannel(t *testing.T) {
	t.Parallel()
	g, m := newGitHub(newPublisher(t, "")), newColleague(t)
	_, line, _ := strings.Cut(g.release(0, "publish --keys keys --to channel --url "+g.location), "install")
	m.addTools("uname tr grep cut mktemp rm cp chmod dirname id sha256sum")
	m.addScript("gh", fmt.Sprintf("#!/bin/sh\n[ $1 != auth ] || { echo %s; exit; }\ncd '%s' && cp $8 ${10} \"$6\"",
		gitHubToken, g.path("channel")))
	command := exec.Command("sh", "-c", line)
	command.Env, command.Dir = append([]string{"TMPDIR=" + m.home}, m.env...), m.home
	m.outcome(command, 0, "Joined the channel at "+g.location)
	m.expect(0, "update")
	m.has("1.0.0", "friday")
}

func TestAChannelWithAPolicyAlone(t *testing.T) {
	t.Parallel()
	p, m := newPublisher(t, ""), newColleague(t)
	p.remove("channel")
	p.cannotPublish(p.policy("friday")+" --rollout 10", "leave out --rollout")
	p.publish(p.policy("friday"), "each machine keeps the guard that it has", "guard install --channel")
	m.outcome(m.guard(p.joinOptions()...), 0, "offers a policy alone")
	m.has(version, "friday")
	p.publish(p.policy("saturday"))
	p.publish("")
	m.expect(0, "update", "the channel holds a policy alone", "Updated the team's policy")
	m.has(version, "saturday")
	p.publish(p.dist("1.1.0", ""))
	m.expect(0, "update")
	m.has("1.1.0", "saturday")
}
