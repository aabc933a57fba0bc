//go:build unix

package scheduler

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/guard"
)

// jobWith has a program on its PATH that only records its arguments.
func jobWith(t *testing.T, program, binary string) (job Job, calls func() string) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, program), []byte("#!/bin/sh\nprintf '[%s]' \"$@\" >>\"$0.calls\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	job.Workstation = guard.Workstation{Home: home, Env: []string{"PATH=" + home, "USERNAME=dev"}}
	job.Binary = binary
	job.MakeDirs = func(dir string) error { return os.MkdirAll(dir, 0o755) }
	return job, func() string {
		recorded, _ := os.ReadFile(filepath.Join(home, program+".calls"))
		return string(recorded)
	}
}

func TestLaunchdGetsThePathAsText(t *testing.T) {
	job, calls := jobWith(t, "launchctl", `/R&D/<it's "mine">/guard`)
	launchd := For("darwin")[0]
	for range 2 {
		if err := launchd.Add(job); err != nil {
			t.Fatal(err)
		}
	}
	file, _ := job.launchdPlace()
	content, _ := os.ReadFile(file)
	var list struct {
		Arguments []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal(content, &list); err != nil || !slices.Equal(list.Arguments, []string{job.Binary, "sync"}) || strings.Count(calls(), "[bootstrap]") != 1 {
		t.Errorf("%v, %v: %s", list, err, calls())
	}
	if err := launchd.Remove(job); err != nil || !strings.HasSuffix(calls(), "/guard.sync]") {
		t.Error(err, calls())
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("the job's file is still there")
	}
}

func TestTaskSchedulerGetsOneTaskForEachUser(t *testing.T) {
	job, calls := jobWith(t, "schtasks", `C:\Users\dev ops\guard.exe`)
	tasks := For("windows")[0]
	if err := tasks.Add(job); err != nil || !strings.HasPrefix(calls(), "[/Create][/F][/TN][guard sync for dev][/XML]") {
		t.Error(err, calls())
	}
	if err := tasks.Remove(job); err != nil || !strings.HasSuffix(calls(), "[/Delete][/F][/TN][guard sync for dev]") {
		t.Error(err, calls())
	}
}

func TestAMaskedTimerIsNotWrittenThrough(t *testing.T) {
	job, _ := jobWith(t, "systemctl", "/bin/guard")
	// A pipe stands in for /dev/null.
	device, timer := filepath.Join(job.Workstation.Home, "null"), job.unitFile(timerName)
	if err := errors.Join(syscall.Mkfifo(device, 0o600), job.MakeDirs(filepath.Dir(timer)), os.Symlink(device, timer)); err != nil {
		t.Fatal(err)
	}
	err := addSystemd(job)
	units, _ := os.ReadDir(filepath.Dir(timer))
	if info, _ := os.Stat(timer); err == nil || info.Mode().IsRegular() || len(units) != 1 {
		t.Error(err, info.Mode(), units)
	}
}

func TestSystemdLeavesAPathWithAnEqualsSignToCron(t *testing.T) {
	if job, _ := jobWith(t, "systemctl", "/a=b/guard"); addSystemd(job) == nil {
		t.Error("env would run the system's sync instead")
	}
}
