package scheduler

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"
)

func TestTheTaskRunsUnseenAndOnBattery(t *testing.T) {
	type task struct {
		Account        string `xml:"Principals>Principal>UserId"`
		WaitsForMains  string `xml:"Settings>DisallowStartIfOnBatteries"`
		StopsOnBattery string `xml:"Settings>StopIfGoingOnBatteries"`
		Command        string `xml:"Actions>Exec>Command"`
		Arguments      string `xml:"Actions>Exec>Arguments"`
	}
	const quoted = `"C:\R&D ops\guard.exe"`
	for system, want := range map[bool]task{
		false: {"", "false", "false", `%SystemRoot%\System32\conhost.exe`, "--headless " + quoted + " sync"},
		true:  {"S-1-5-18", "false", "false", quoted, "sync --system"},
	} {
		job := Job{Binary: strings.Trim(quoted, `"`), System: system}
		decoder := xml.NewDecoder(strings.NewReader(job.taskXML()))
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
		var got task
		err := decoder.Decode(&got)
		if err != nil || got != want {
			t.Errorf("%v: %+v", err, got)
		}
	}
}
