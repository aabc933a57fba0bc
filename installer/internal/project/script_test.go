package project

import (
	"bytes"
	"slices"
	"testing"
)

// Doctor must know this script for as long as a repository holds it.
func TestTheScriptIsListedAsReleased(t *testing.T) {
	hash := hashOf(Script())
	if !slices.Contains(releasedScripts(), hash) {
		t.Errorf("the script has changed; add %q to releasedScripts", hash)
	}
}

func TestAChangedScriptIsNotKnown(t *testing.T) {
	withCRLF := bytes.ReplaceAll(Script(), []byte("\n"), []byte("\r\n"))
	for _, content := range [][]byte{nil, append(Script(), "true\n"...), withCRLF} {
		if IsScript(content) {
			t.Errorf("%.40q counts as the script", content)
		}
	}
}

func TestAPinThatOthersCannotUseIsRefused(t *testing.T) {
	for _, pin := range []Pin{{Channel: "/home/ana/channel"}, {Channel: "https://a.example", Version: "1\nchannel x"}} {
		if pin.Check() == nil {
			t.Errorf("%+v is accepted", pin)
		}
	}
}
