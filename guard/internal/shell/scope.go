package shell

import (
	"slices"

	"guard/guard/internal/argv"
)

// Shell state that is kept as variables, under names that no script can assign.
const (
	positionals = "@"
	dirStack    = "-dirs"
	inContainer = "-container"
)

// scope holds variables; one that is absent is unknown. Changes go on a trail,
// so that leaving a subshell costs what it changed and not a copy of everything.
type scope struct {
	values map[string][]argv.Word
	trail  []binding
}

type binding struct {
	name  string
	value []argv.Word
	known bool
}

func (s *scope) remember(name string) {
	value, known := s.values[name]
	s.trail = append(s.trail, binding{name, value, known})
}

func (s *scope) set(name string, value ...argv.Word) {
	s.remember(name)
	s.values[name] = value
}

func (s *scope) forget(name string) {
	s.remember(name)
	delete(s.values, name)
}

func (s *scope) setPath(name, path string) {
	if path == "" {
		s.forget(name)
		return
	}
	s.set(name, argv.Word{Text: path})
}

// text returns a variable's value, or argv.Unknown.
func (s *scope) text(name string) string {
	value, known := s.values[name]
	switch {
	case !known:
		return argv.Unknown
	case len(value) == 0:
		return ""
	}
	return value[0].Text
}

// dir returns the working directory, or "" when it is unknown.
func (s *scope) dir() string { return argv.Resolve("", s.text("PWD")) }

func (s *scope) restore(old binding) {
	if old.known {
		s.values[old.name] = old.value
	} else {
		delete(s.values, old.name)
	}
}

// isolated runs body as a subshell does: none of its changes last.
func (s *scope) isolated(body func()) {
	mark := len(s.trail)
	body()
	for _, old := range slices.Backward(s.trail[mark:]) {
		s.restore(old)
	}
	s.trail = s.trail[:mark]
}

// maybe runs bodies that might not run, each from the same state. Whatever any
// of them changes is unknown afterwards.
func (s *scope) maybe(bodies ...func()) {
	var changed []string
	for _, body := range bodies {
		s.isolated(func() {
			mark := len(s.trail)
			body()
			seen := map[string]bool{}
			for _, old := range s.trail[mark:] {
				if !seen[old.name] && !slices.Equal(old.value, s.values[old.name]) {
					changed = append(changed, old.name)
				}
				seen[old.name] = true
			}
		})
	}
	for _, name := range changed {
		s.forget(name)
	}
}
