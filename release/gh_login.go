package release

import (
	"context"
	"os"
	"strings"
	"time"

	"guard/internal/process"
	"guard/internal/rootonly"
	"guard/release/internal/cause"
)

const ghTimeout = 20 * time.Second

// ghToken asks gh for its login to a host. The token is kept in memory only, so `gh auth logout` ends guard's access.
func (s Subscriber) ghToken(ctx context.Context, host string) (string, error) {
	here := s.Scope.Workstation
	gh := process.Find("gh", here.Getenv("PATH"))
	if gh == "" && s.Scope.System {
		return "", cause.New("PATH has no gh that only root can change; join with GUARD_CHANNEL_TOKEN instead")
	}
	if gh == "" {
		return "", cause.New("gh is not on PATH; install it, or join with GUARD_CHANNEL_TOKEN instead")
	}
	err := s.Scope.MayRun(gh)
	if err == nil && os.Geteuid() == 0 {
		// sudo without --system may have kept a person's PATH.
		err = rootonly.Checker{}.Check(gh)
	}
	if err != nil {
		return "", cause.Wrap(err, "root does not run this gh")
	}
	ctx, cancel := context.WithTimeout(ctx, ghTimeout)
	defer cancel()
	result, err := process.Run(ctx, "", here.Env, nil, gh, "auth", "token", "--hostname", host)
	if err != nil {
		return "", cause.Wrap(err, "`gh auth token` did not finish")
	}
	words := strings.Fields(result.Stdout)
	if result.ExitCode != 0 || len(words) != 1 {
		// Its output is not quoted, since it may hold the token.
		return "", cause.New("gh has no login for the channel's host, or its keyring is locked; run `gh auth login`")
	}
	return words[0], nil
}
