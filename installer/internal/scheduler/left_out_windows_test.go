package scheduler

import "testing"

func TestFilesTaggedUnix(t *testing.T) {
	t.Skip("left out: they are about launchd, systemd and cron")
}
