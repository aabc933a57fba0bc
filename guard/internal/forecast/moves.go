package forecast

import (
	"path"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// move is an earlier action that takes files from some paths and puts them at others.
type move struct {
	action   *plan.Action
	from, to map[string]bool
}

func (s *Step) recordMove() {
	dir := s.WorkTree().Dir
	moved := move{action: s.Action, from: map[string]bool{}, to: map[string]bool{}}
	destination := argv.Resolve(dir, s.Action.Files.Destination.Text)
	moved.to[destination] = true
	for _, source := range s.expand(s.Action.Files.Paths) {
		moved.from[argv.Resolve(dir, source)] = true
		moved.to[path.Join(destination, path.Base(source))] = true
	}
	s.Call.moves = remember(s.Call.moves, moved)
}

// isMovedAway reports whether the line surely takes a file from its place first, and can't have put it back.
func (s *Step) isMovedAway(file string) bool {
	for place := file; len(s.Call.moves) > 0 && place != path.Dir(place); place = path.Dir(place) {
		away := false
		for _, moved := range s.Call.moves {
			if moved.from[place] && s.Action.Follows(moved.action) {
				away = true
			} else if moved.to[place] {
				away = false
			}
		}
		if away {
			return true
		}
	}
	return false
}
