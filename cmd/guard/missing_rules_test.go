//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// This file holds the ways in which a machine can end up without the team's rules. None may pass in silence.

const (
	followingFile     = ".local/state/guard/policy-repository.json"
	policyForAllUsers = "../system/etc/guard/team.toml"
)

func TestAnInstallThatIsKilledBeforeItHasTheRulesIsNotGreen(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	for cause, options := range map[string]func(url string) []string{
		"the join did not finish": func(url string) []string {
			return []string{"install", "--channel", url, "--root-key", p.path("keys/root.pub")}
		},
		"the first fetch did not finish": func(url string) []string { return []string{"install", "--policy", url} },
	} {
		m := newColleague(t)
		running := make(chan *exec.Cmd, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			select {
			case install := <-running:
				_ = install.Process.Kill()
			default:
			}
			http.NotFound(w, request)
		}))
		t.Cleanup(server.Close)
		install := m.guard(options(server.URL)...)
		err := install.Start()
		if err != nil {
			t.Fatal(err)
		}
		running <- install
		_ = install.Wait() // It is killed.
		if m.settings() != "{}" {
			t.Errorf("the hook was registered before the rules were asked for:\n%s", m.settings())
		}
		m.expect(1, "doctor --fix", "so its rules are missing", cause)
	}
}

func TestADamagedStateFileIsAnErrorOnceThePolicyIsGoneToo(t *testing.T) {
	t.Parallel()
	for file, m := range map[string]colleague{
		channelState:  newPublisher(t, "").colleague(),
		followingFile: newPolicyRepository(t).follower(),
	} {
		m.write(file, "")
		m.expect(0, "doctor", "can't be read", "Protected: 1 agent")
		m.remove(teamPolicyFile)
		m.expect(1, "doctor", "can't be read", "Not protected")
	}
}

func TestSyncRestoresAPolicyThatCannotBeRead(t *testing.T) {
	t.Parallel()
	m := newPolicyRepository(t).follower()
	err := os.Chmod(m.path(teamPolicyFile), 0)
	if err != nil {
		t.Fatal(err)
	}
	m.expect(0, "sync", "Protected: 1 agent")
	m.stopsOnly("monday")
}

func TestARollbackKeepsAPolicyThatHasNoPredecessor(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, predatesWeekend)
	m := p.colleague()
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	m.expect(0, "update")
	m.remove(".local/state/guard/team.previous.toml")
	m.expect(0, "update --rollback", "from 1.1.0 to 1.0.0", "the team's rules are not in force")
	if !strings.Contains(m.read(teamPolicyFile), "saturday") {
		t.Errorf("the policy is %q", m.read(teamPolicyFile))
	}
}

func TestARollbackDoesNotTakeARepositorysPolicyForTheChannels(t *testing.T) {
	t.Parallel()
	r, p := newPolicyRepository(t), newPublisher(t, predatesWeekend)
	p.resign("current.policy", map[string]any{})
	m := r.follower()
	m.outcome(m.guard(p.joinOptions()...), 0)
	m.expect(0, "update", "to 1.0.0")
	p.signIn("current.binaries."+thisPlatform, releaseScript(t, "1.1.0", ""))
	p.resign("current.version", "1.1.0")
	p.resign("sequence", 2)
	r.push(stopsMake("saturday"))
	m.expect(0, "update", "from 1.0.0 to 1.1.0", "Updated the team's policy to commit")
	m.expect(0, "update --rollback", "the one before is back too")
	m.stopsOnly("monday")
	output, _ := m.installed("doctor").CombinedOutput()
	if strings.Contains(string(output), "the channel's policy is in force") {
		t.Errorf("%s", output)
	}
}

func TestDoctorChecksThePolicyForAllUsersWhateverThePersonFollows(t *testing.T) {
	t.Parallel()
	r, p := newPolicyRepository(t), newPublisher(t, "")
	for _, forAllUsers := range [][]string{{"install", "--policy", r.url}, newPublisher(t, "").joinOptions()} {
		for _, m := range []colleague{r.follower(), p.colleague()} {
			m.outcome(m.guard(append(forAllUsers, "--system", "--no-schedule")...), 0)
			m.expect(0, "doctor")
			m.write(policyForAllUsers, "")
			m.expect(1, "doctor", "the policy for all users is in force, and", "missing or was changed on this machine")
		}
	}
}

func TestDoctorWarnsOfASettingThatGivesHooksAnotherHome(t *testing.T) {
	t.Parallel()
	const warning = "HOME under env hides your policy"
	m := newPolicyRepository(t).follower()
	m.editJSON(claudeSettings, "env.HOME", m.home+"/")
	m.expectWithout("doctor", warning)
	m.editJSON(claudeSettings, "env.HOME", m.path("elsewhere"))
	m.expect(0, "doctor", warning)
}
