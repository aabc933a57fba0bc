package shell

import (
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

// filesSoFar is the world as the plan's last action finds it: a file that the line writes has its new content, or none.
type filesSoFar struct {
	world.World
	planner *Planner
}

func (f filesSoFar) ReadFile(file string, limit int64) (string, bool) {
	scripts, actions := &f.planner.scripts, f.planner.Plan.Actions
	scripts.reads++
	// Each read goes through the plan, which must not make a very long line quadratic.
	scripts.work += len(actions)
	if scripts.reads > maxFileReads || scripts.work > maxScriptWork {
		return "", false
	}
	content := programs.ContentAfter(actions, file, f.World)
	if content.OnDisk == "" {
		if argv.WithoutNotes(content.Written) == argv.Unknown || int64(len(content.Written)) > limit {
			return "", false
		}
		return content.Written, true
	}
	text, found := f.World.ReadFile(content.OnDisk, limit)
	scripts.work += len(text) / WordCost
	return text, found
}
