package scheduler

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

const launchdLabel = "guard.sync"

const propertyList = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
	<key>Label</key><string>` + launchdLabel + `</string>
	<key>ProgramArguments</key><array>%s</array>
	<key>EnvironmentVariables</key><dict><key>HOME</key>%s</dict>
	<key>StartCalendarInterval</key><dict><key>Minute</key><integer>%d</integer></dict>
	<key>ProcessType</key><string>Background</string>
</dict>
</plist>
`

func (j Job) launchdPlace() (file, domain string) {
	if j.System {
		return filepath.Join(j.Workstation.SystemRoot, "/Library/LaunchDaemons", launchdLabel+".plist"), "system"
	}
	agents := filepath.Join(j.Workstation.Home, "Library", "LaunchAgents")
	return filepath.Join(agents, launchdLabel+".plist"), fmt.Sprint("gui/", os.Getuid())
}

func plistStrings(values ...string) string {
	var list strings.Builder
	for _, value := range values {
		list.WriteString("<string>" + html.EscapeString(value) + "</string>")
	}
	return list.String()
}

func addLaunchd(j Job) error {
	file, domain := j.launchdPlace()
	if err := j.run("launchctl", "print", domain); err != nil {
		return err
	}
	command := plistStrings(append([]string{j.Binary}, j.args()...)...)
	changed, err := j.write(file, fmt.Sprintf(propertyList, command, plistStrings(j.Workstation.Home), j.minute()))
	if err != nil || !changed && j.run("launchctl", "print", domain+"/"+launchdLabel) == nil {
		return err
	}
	_ = j.run("launchctl", "bootout", domain+"/"+launchdLabel) // It fails for a job that is not loaded.
	if err = j.run("launchctl", "bootstrap", domain, file); err != nil {
		_ = removeFiles(file)
	}
	return err
}

func removeLaunchd(j Job) error {
	file, domain := j.launchdPlace()
	_ = j.run("launchctl", "bootout", domain+"/"+launchdLabel) // It fails for a job that is not loaded.
	return removeFiles(file)
}
