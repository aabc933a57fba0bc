//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestNamedMachinesGoFirst(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, "")
	ann, bob := p.colleague(), p.colleague()
	codeOf := func(m colleague, bucket int) string {
		m.editJSON(channelState, "status.bucket", bucket)
		// A machine that joined with the first release has no code until its next update.
		m.editJSON(channelState, "status.rollout_code", "")
		m.expect(0, "update")
		return gjson.Get(m.read(channelState), "status.rollout_code").Str
	}
	annsCode, bobsCode := codeOf(ann, 99), codeOf(bob, 20)
	step := func(options, annHas, bobHas string) {
		t.Helper()
		p.publish(options)
		for m, want := range map[*colleague]string{&ann: annHas, &bob: bobHas} {
			version, day, _ := strings.Cut(want, " ")
			m.expect(0, "update")
			m.has(version, day)
		}
	}
	p.cannotPublish("--first "+annsCode, "no rollout is under way")
	p.cannotPublish(p.dist("1.1.0", "")+" --rollout 100 --first "+annsCode, "nobody goes first")
	p.cannotPublish(p.dist("1.1.0", "")+" --first ann", "--first", "in no fleet")

	step(p.dist("1.1.0", "")+" --first "+annsCode, "1.1.0 friday", "1.0.0 friday")
	step("", "1.1.0 friday", "1.0.0 friday")
	step(p.dist("1.1.1", "")+" --rollout 10", "1.1.1 friday", "1.0.0 friday")
	step("--first "+bobsCode, "1.0.0 friday", "1.1.1 friday")
	step("--rollout 21", "1.0.0 friday", "1.1.1 friday")
	step("--first "+annsCode, "1.1.1 friday", "1.1.1 friday")
	step("--first=", "1.0.0 friday", "1.1.1 friday")
	step("--rollout 0 --first "+annsCode+","+bobsCode, "1.1.1 friday", "1.1.1 friday")
	step("--rollout 100", "1.1.1 friday", "1.1.1 friday")
	if strings.Contains(p.read("channel/manifest.json"), annsCode) {
		t.Error("the codes outlive the rollout")
	}
	step(p.policy("saturday")+" --first "+bobsCode, "1.1.1 friday", "1.1.1 saturday")
	step("--back-to 1.1.1", "1.1.1 friday", "1.1.1 friday")
}
