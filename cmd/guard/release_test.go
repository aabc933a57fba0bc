//go:build unix

package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestPolicyAloneAndRenewal(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	p.publish(p.policy("saturday")+" --expires 1ns", "manifest 2")
	m.refuses("expired")
	p.publish("", "manifest 3")
	m.expect(0, "update", "guard 1.0.0 is up to date.\nUpdated the team's policy.")
	p.publish(p.dist("1.1.0", ""))
	m.expect(0, "update")
	if m.has("1.1.0", "saturday"); m.hookDenies("make friday") {
		t.Error("the old policy still applies")
	}
	p.write("empty.toml", "")
	p.publish("--policy empty.toml")
	if m.expect(0, "update", "Updated the team's policy"); m.hookDenies("make saturday") {
		t.Error("an empty policy did not lift the rule")
	}
}

func TestPublishRefuses(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, predatesWeekend)
	p.policy("friday")
	p.write("wrong.toml", strings.Replace(p.read("friday.toml"), `["make friday"]`, `["make monday"]`, 1))
	p.cannotPublish("--policy wrong.toml", "fails `guard test`", "`make monday` is in stops, but passes")
	p.cannotPublish(p.policy("saturday"), "guard 1.0.0 can't read the policy")
	p.cannotPublish(p.dist("1.1.0", neverDenies), "fails its self-test")
	p.dist("1.1.0", "\nbuild\tGOOS=plan9")
	p.cannotPublish("--dist 1.1.0", "another platform's binary")

	// The machines outside a rollout get a policy too, so their version has to read it.
	p.publish(p.dist("1.1.0", "") + " --rollout 10")
	p.cannotPublish(p.policy("saturday"), "guard 1.0.0 can't read the policy")
	p.publish("--rollout 100" + p.policy("saturday"))
	p.cannotPublish("--back-to 1.0.0", "guard 1.0.0 can't read the policy", "--policy")
	p.remove("channel/guard_1.0.0_" + runtime.GOOS + "_" + runtime.GOARCH)
	p.cannotPublish("--back-to 1.0.0 --policy friday.toml", "missing from the channel")

	// What someone else put in the folder is not signed by renewing it.
	p.editJSON("channel/manifest.json", "current.version", "6.6.6")
	p.cannotPublish("", "signature does not match")
	p.cannotPublish("--adopt", "signature does not match")
}

func TestPublishWarnsOfADroppedPlatform(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.resign("current.binaries.plan9/386", map[string]any{"name": "other"})
	const warning = "warning: this release has no binary for plan9/386"
	p.publish(p.dist("1.1.0", "")+" --rollout 10", warning, "as before")
	p.publish("--rollout 100", warning)
}

func TestRolloutAndGoingBack(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	early, late := p.colleague(), p.colleague()
	early.editJSON(channelState, "status.bucket", 9)
	late.editJSON(channelState, "status.bucket", 10)
	step := func(options, earlyHas, lateHas string) {
		t.Helper()
		p.publish(options)
		for m, want := range map[*colleague]string{&early: earlyHas, &late: lateHas} {
			version, day, _ := strings.Cut(want, " ")
			m.expect(0, "update")
			m.has(version, day)
		}
	}
	step(p.dist("1.1.0", "")+p.policy("saturday")+" --rollout 10", "1.1.0 saturday", "1.0.0 friday")
	step("", "1.1.0 saturday", "1.0.0 friday")
	step("--back-to 1.0.0", "1.0.0 friday", "1.0.0 friday")
	step(p.dist("1.2.0", "")+" --rollout 10", "1.2.0 friday", "1.0.0 friday")
	step(p.dist("1.2.1", "")+" --rollout 10", "1.2.1 friday", "1.0.0 friday")
	if !strings.Contains(p.read("channel/install.sh"), "guard_1.0.0_") {
		t.Error("a new colleague would get the release that is being tried")
	}
	step(p.policy("sunday"), "1.2.1 sunday", "1.0.0 sunday")
	step("--rollout 11", "1.2.1 sunday", "1.2.1 sunday")
	step("--rollout 100", "1.2.1 sunday", "1.2.1 sunday")
	step(p.policy("monday")+" --rollout 10", "1.2.1 monday", "1.2.1 sunday")
	step("--back-to v1.2.1", "1.2.1 sunday", "1.2.1 sunday")
	step("--back-to 1.1.0", "1.1.0 sunday", "1.1.0 sunday")
}

func TestRotationShutsOutAStolenKey(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	p.copyDir("keys", "stolen")
	p.copyDir("channel", "ours")
	p.resign("sequence", int64(1)<<62)
	m.expect(0, "update")
	p.copyDir("channel", "theirs")
	p.copyDir("ours", "channel")

	// The thief's high number does not block what the new key signs.
	p.release(0, "rotate --keys keys --to channel", "Signing keys now in force", "Published manifest 2")
	m.expect(0, "update")
	p.release(1, "publish --keys stolen --to channel", "later list of signing keys")
	p.copyDir("channel", "ours")
	p.editJSON("channel/manifest.json", "sequence", 99)
	p.sign("channel/manifest.json", "stolen/signing.key")
	m.refuses("wrong or revoked key")
	p.copyDir("theirs", "channel")
	m.refuses("keys.json: it is older than one already seen")
	p.cannotPublish("", "signed elsewhere, by a key that is now revoked")

	p.copyDir("ours", "channel")
	p.publish(p.dist("1.1.0", ""))
	m.expect(0, "update")
	m.has("1.1.0", "friday")
}

func TestRevokingOneOfTwoKeys(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	m := p.colleague()
	p.copyDir("keys", "old")
	_, ids, _ := strings.Cut(p.release(0, "rotate --keep-old --keys keys --to channel"), "in force: ")
	oldID, newID := ids[:16], ids[18:34]
	p.sign("channel/manifest.json", "old/signing.key")
	m.expect(0, "update")
	p.release(0, "revoke --keys keys --to channel "+oldID, "in force: "+newID+"\n")
	m.expect(0, "update")
	p.sign("channel/manifest.json", "old/signing.key")
	m.refuses("wrong or revoked key (" + oldID)
	p.release(1, "revoke --keys keys "+newID, "the only signing key")
}

func TestTheRootKeyAloneRecoversALostKeyFolder(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.copyDir("keys", "backup")
	p.release(0, "rotate --keys keys --to channel")
	m := p.colleague()

	// A backup that missed a rotation makes a list whose number is taken.
	p.release(0, "rotate --keys backup")
	p.release(1, "publish --keys backup --to channel", "later list of signing keys")

	p.write("stick/root.key", p.read("keys/root.key"))
	p.remove("keys")
	p.release(1, "rotate --keys keys --root stick/root.key", "name the channel's folder with --to")
	p.release(1, "rotate --keys keys --root stick/root.key --to channel", "Signing keys now in force", "release 1.0.0", "--adopt")
	p.publish("--adopt" + p.dist("1.1.0", ""))
	m.expect(0, "update")
	m.has("1.1.0", "friday")
	if p.read("keys/root.key") != "" {
		t.Error("the root key was copied")
	}
}

func TestARestoredChannelIsNotRenewedUnasked(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.copyDir("channel", "backup")
	p.publish(p.dist("1.1.0", "") + p.policy("saturday"))
	// Another channel of the same keys does not make this one out of date.
	p.release(0, "publish --keys keys --to beta --name beta --policy friday.toml")
	p.publish("", "manifest 4")
	m := p.colleague()

	p.copyDir("backup", "channel")
	p.cannotPublish("", "manifest 1 (release 1.0.0", "since signed 4 (release 1.1.0", "--restored")
	p.cannotPublish("--restored", "would take them to release 1.0.0", "give the --dist and --policy")
	p.cannotPublish("--restored --policy saturday.toml", "give the --dist that")
	p.publish("--restored --dist 1.1.0 --policy friday.toml --dry-run", "will change to", "any of their rules may be dropped")
	p.cannotPublish("--restored --dist 1.1.0 --policy saturday.toml --rollout 10", "back to the backup's release 1.0.0")
	p.publish("--restored --dist 1.1.0 --policy saturday.toml --dry-run", "as before")
	// A lost folder must not drop the policy in silence either.
	p.release(0, "publish --keys keys --to empty --dist 1.1.0 --dry-run", "will change to release 1.1.0, no policy")
	p.publish("--restored --dist 1.1.0 --policy saturday.toml", "Published manifest 5")
	m.expect(0, "update")
	m.has("1.1.0", "saturday")
}

func TestAMistypedFolderDoesNotPutTheChannelOutOfDate(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.release(0, "publish --keys keys --to chanel "+p.policy("saturday"), "will change to release none")
	p.publish(p.policy("saturday"), `adds the deny rule "saturday"`, "Published manifest 3")
}

func TestADoubtAboutThePolicyIsSaidOnce(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.write("next.toml", "version = 2\n[[deny]]\nid = 'a'\ncommand = 'make'\nreason = 'No.'\nunless.who = 'cy@example.com'\n")
	for _, options := range []string{"--policy next.toml", ""} {
		output := p.release(0, "publish --keys keys --to channel "+options)
		if strings.Count(output, "not for a mail address") != 1 {
			t.Errorf("%q: %s", options, output)
		}
	}
}

func TestGoingBackPastARolloutSaysWhatBecomesOfItsPolicy(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.publish(p.dist("1.1.0", ""))
	p.publish(p.dist("1.2.0", "") + p.policy("saturday") + " --rollout 0")
	p.publish("--back-to 1.0.0 --dry-run", "gives its policy to every machine", "first go back to 1.1.0")
}

func TestAnOlderLedgerStillCounts(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.write("keys/published.txt", "1 aaaa\n7 bbbb\n")
	p.publish("", "have signed manifest 7, and this folder has 1", "Published manifest 8")
}

func TestAReleaseThatCannotReadTheChannelNeverStays(t *testing.T) {
	t.Parallel()
	const cannotUpdate = `[ "$1" != update ] || { echo "keys.json is missing"; exit 1; }`
	p := newPublisher(t, "")
	m := p.colleague()
	p.cannotPublish(p.dist("1.1.0", cannotUpdate), "guard 1.1.0 can't read the channel")
	p.publish(p.dist("1.1.0", ""))
	p.signIn("current.binaries."+thisPlatform, releaseScript(t, "1.1.0", cannotUpdate))
	m.refuses("guard 1.1.0 can't read the channel", "keys.json is missing")
	p.publish(p.dist("1.2.0", ""))
	m.expect(0, "update")
	m.has("1.2.0", "friday")
}

func TestADryRunShowsTheChangeAndWritesNothing(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	p.publish(p.policy("sunday") + " --rollout 10")
	state := func() string { return p.read("channel/manifest.json") + p.read("keys/published.txt") }
	before := state()
	p.write("next.toml", "disable = [\"git-add-all\"]\n"+stopsMake("saturday"))
	p.publish("--dry-run --policy next.toml", `adds the deny rule "saturday"`, `drops the deny rule "friday"`,
		`loosens: disables "git-add-all"`, "goes to every machine", "Would publish manifest 3")
	if state() != before {
		t.Error("the channel or the ledger changed")
	}
}
