//go:build e2e

package e2e

import "testing"

// The commit passes only if the agent sends the hook the same conversation id with both calls.
func TestAConversationCommitsWhatItStaged(t *testing.T) {
	t.Parallel()
	for agent := range programs {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := newWorkstation(t, agent)
			w.must("guard install; echo new >page.html")
			// Under Gemini CLI, git does not see the identity in /etc/gitconfig.
			w.must("git config user.name Dev; git config user.email dev@example.com")
			w.expect(0, "drive "+agent+` 'git add page.html' 'git commit -m page'
				guard log; git show --name-only --format=subject:%s`,
				"subject:page\n\npage.html\n")
		})
	}
}

func TestAnotherConversationsFileStopsTheCommit(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude-code", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := newWorkstation(t, agent)
			w.must("guard install; echo new >page.html; echo new >theirs.css")
			// The middle call holds the first conversation until the second one has staged its file.
			// The second starts first, so that this wait is short however slowly an agent starts.
			w.expect(0, "agent="+agent+`
				await() { echo "timeout 120 sh -c 'until [ -e ~/$1 ]; do sleep 0.1; done'"; }
				drive $agent "touch ~/ready; $(await mine)" 'git add theirs.css; touch ~/theirs' >/dev/null &
				eval "$(await ready)"
				drive $agent 'git add page.html; touch ~/mine' "$(await theirs)" 'git commit -m page'
				wait $!`,
				"git-commit-unscoped", "theirs.css")
			w.expect(0, "git status --short; git rev-list --count HEAD", "A  page.html\nA  theirs.css\n1\n")
		})
	}
}
