package scheduler

import (
	"fmt"
	"strings"
)

// taskName holds the user's name, since all accounts share one list of tasks.
func (j Job) taskName() string {
	if j.System {
		return "guard sync"
	}
	return "guard sync for " + j.Workstation.Getenv("USERNAME")
}

func addTask(j Job) error {
	args := []string{
		"/Create", "/F", "/TN", j.taskName(), "/SC", "HOURLY", "/ST", fmt.Sprintf("00:%02d", j.minute()),
		"/TR", `"` + j.Binary + `" ` + strings.Join(j.args(), " "),
	}
	if j.System {
		args = append(args, "/RU", "SYSTEM")
	}
	return j.run("schtasks", args...)
}

func removeTask(j Job) error {
	if listed, err := j.call(nil, "schtasks", "/Query", "/TN", j.taskName()); listed.ExitCode == 1 {
		return nil
	} else if err != nil {
		return err
	}
	return j.run("schtasks", "/Delete", "/F", "/TN", j.taskName())
}
