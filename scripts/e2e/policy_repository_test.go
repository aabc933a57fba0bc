//go:build e2e

package e2e

import "testing"

func TestAPushedRuleStopsClaudeCodeAfterOneSync(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t, "claude-code")
	w.must(`git init -q --bare -b main ~/rules.git && git clone -q ~/rules.git ~/rules && cd ~/rules
		echo 'version = 1' >team.toml && git add team.toml && git commit -qm Start && git push -q origin HEAD
		guard install --policy file://$HOME/rules.git`)
	w.must(`cd ~/rules && printf '%s\n' '[[deny]]' 'id = "no-friday"' 'command = "make friday"' \
		'reason = "Not today."' 'stops = ["make friday"]' >>team.toml
		git commit -qm 'Add a rule' team.toml && git push -q`)
	w.expectRuns("claude-code", "make friday", true)

	// A scheduler gives its job next to no environment.
	w.expect(0, `env -i HOME="$HOME" PATH=/usr/bin:/bin ~/.local/bin/guard sync`, "Updated the team's policy")
	w.expectRuns("claude-code", "make friday", false)

	w.must(`cd ~/rules && echo '[[deny]' >team.toml && git commit -qm 'Break it' team.toml && git push -q`)
	w.expect(1, "guard sync", "fails its tests")
	w.expect(0, "guard doctor", "the last good policy holds")
	w.expectRuns("claude-code", "make friday", false)
}

func TestAPolicyRepositoryForAllUsers(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t, "claude-code")
	w.must(`git init -q -b main /etc/rules && cd /etc/rules
		printf '%s\n' '[[deny]]' 'id = "no-friday"' 'command = "make friday"' 'reason = "Not today."' >team.toml
		git add team.toml && git commit -qm Start
		guard install --system --policy /etc/rules && guard sync --system`, "--root")
	w.expectRuns("claude-code", "make friday", false)
	w.expect(0, "git init -q ~/rules; cd ~/rules; touch team.toml; git add team.toml; git commit -qm Start; "+
		"guard install --policy ~/rules", "the policy for all users wins")
}
